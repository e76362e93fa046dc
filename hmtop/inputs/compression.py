"""Every codec, known by its first bytes. Each gives up nothing that precedes a cut.

The checksums of lz4 blocks are not verified.
"""

import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from hmtop.text import KIB, MIB

Chunks = Iterator[bytes]
CHUNK = 256 * KIB
_MAX_WINDOW = 128 * MIB
_MAX_BLOCK = 32 * MIB
_MAX_LAYERS = 3


class DamagedError(Exception):
    """What was given before it is sound. A stream that only ends too soon raises EOFError."""


def unpacked(chunks: Chunks, layers: int = _MAX_LAYERS) -> Chunks:
    """What no codec claims comes back as it is."""
    start = b""
    while len(start) < 8 and (chunk := next(chunks, b"")):
        start += chunk
    codec = codec_of(start) if layers else None
    chunks = chain([start], chunks)
    yield from filter(None, unpacked(filter(None, codec(chunks)), layers - 1) if codec else chunks)


def codec_of(start: bytes) -> Callable[[Chunks], Chunks] | None:
    return next((codec for magic, codec in _CODECS.items() if start.startswith(magic)), None)


def expansion_limit(start: bytes) -> int:
    """How many times its size a file that starts so may unpack to. Three codecs find repeats far apart."""
    return 1000 if codec_of(start) in (_zstd, _xz, _bz2) else 200


def _gzip(chunks: Chunks) -> Chunks:
    inflater = zlib.decompressobj(wbits=31)
    for data in chunks:
        step, plain = len(data), b""
        while data or len(plain) == CHUNK:
            if inflater.eof:
                if not (data := data.lstrip(b"\0")):  # a tape's padding
                    break
                inflater = zlib.decompressobj(wbits=31)
            before = inflater.copy()
            try:
                plain = inflater.decompress(data[:step], CHUNK)
            except zlib.error as error:
                if step == 1:
                    raise DamagedError("gzip") from error
                inflater, step = before, step // 2  # close in on the damage
                continue
            data = (inflater.unused_data if inflater.eof else inflater.unconsumed_tail) + data[step:]
            yield plain
    if not inflater.eof:
        raise EOFError


def _frames(chunks: Chunks, name: str, new: Callable[[], Any], damage: type[Exception]) -> Chunks:
    """Spark ends a frame at every flush, so small ones are gathered."""
    frame = new()
    for data in chunks:
        plain = bytearray()
        while data or not (frame.eof or frame.needs_input):
            frame = new() if frame.eof else frame
            try:
                plain += frame.decompress(data, CHUNK)
            except damage as error:
                yield bytes(plain)
                raise DamagedError(name) from error
            data = frame.unused_data if frame.eof else b""
            if len(plain) >= CHUNK:
                yield bytes(plain)
                plain.clear()
        yield bytes(plain)
    if not frame.eof:
        raise EOFError


def _zstd(chunks: Chunks) -> Chunks:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return _frames(chunks, "zstd", zstd.ZstdDecompressor, zstd.ZstdError)


def _bz2(chunks: Chunks) -> Chunks:
    import bz2

    return _frames(chunks, "bz2", bz2.BZ2Decompressor, OSError)


def _xz(chunks: Chunks) -> Chunks:
    import lzma

    return _frames(chunks, "xz", lambda: lzma.LZMADecompressor(memlimit=_MAX_WINDOW), lzma.LZMAError)


def _java(name: str, block: Callable[[Callable[[int], bytes]], bytes]) -> Callable[[Chunks], Chunks]:
    """Spark frames three codecs as Java's libraries do. `block` takes one block's bytes and unpacks them."""

    def blocks(chunks: Chunks) -> Chunks:
        import cramjam

        pending = bytearray()

        def take(length: int) -> bytes:
            if length > _MAX_BLOCK:
                raise ValueError
            while len(pending) < length:
                if not (chunk := next(chunks, b"")):
                    raise EOFError
                pending.extend(chunk)
            taken = bytes(pending[:length])
            del pending[:length]
            return taken

        try:
            while pending or (pending := bytearray(next(chunks, b""))):
                yield block(take)
        except (ValueError, IndexError, cramjam.DecompressionError) as error:
            raise DamagedError(name) from error

    return blocks


def _lz4(take: Callable[[int], bytes]) -> bytes:
    import cramjam

    magic, method, packed, length, _ = struct.unpack("<8sBIII", take(21))
    if magic != b"LZ4Block" or length > _MAX_BLOCK:
        raise ValueError
    stored = method >> 4 == 1
    return take(packed) if stored else bytes(cramjam.lz4.decompress_block(take(packed), output_len=length))


def _snappy(take: Callable[[int], bytes]) -> bytes:
    import cramjam

    if (start := take(4)) == b"\x82SNA":
        return take(12)[:0]  # the rest of the header
    data = take(int.from_bytes(start))
    if cramjam.snappy.decompress_raw_len(data) > _MAX_BLOCK:
        raise ValueError
    return bytes(cramjam.snappy.decompress_raw(data))


def _lzf(take: Callable[[int], bytes]) -> bytes:
    magic, packed = struct.unpack(">3sH", take(5))
    if magic == b"ZV\0":
        return take(packed)
    length, data, at, plain = int.from_bytes(take(2)), take(packed), 0, bytearray()
    while at < packed:
        if (control := data[at]) < 32:  # so many literal bytes, less one
            plain += data[at + 1 : (at := at + control + 2)]
            continue
        run, at = (9 + data[at + 1], at + 3) if control >= 224 else (2 + (control >> 5), at + 2)
        back = ((control & 31) << 8) + data[at - 1] + 1
        plain += plain[-back : run - back] if run < back else (plain[-back:] * (run // back + 1))[:run]
    if magic != b"ZV\1" or len(plain) != length:
        raise ValueError
    return bytes(plain)


_CODECS: dict[bytes | tuple[bytes, ...], Callable[[Chunks], Chunks]] = {
    b"\x1f\x8b": _gzip,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): _zstd,  # pzstd starts with a frame to skip
    b"BZh": _bz2,
    b"\xfd7zXZ\0": _xz,
    b"LZ4Block": _java("lz4", _lz4),
    b"\x82SNAPPY\0": _java("snappy", _snappy),
    (b"ZV\0", b"ZV\1"): _java("lzf", _lzf),
}
