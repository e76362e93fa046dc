"""Files in S3, GCS, Azure and HDFS, through fsspec. Each SDK finds its credentials in its usual way."""

import logging
import posixpath
import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from hmtop.errors import HmtopError
from hmtop.inputs.source import Source, failure
from hmtop.inputs.spool import Window
from hmtop.redaction import redact
from hmtop.text import MIB

STORES = {
    **dict.fromkeys(("s3", "s3a", "s3n"), ("s3", "s3")),
    **dict.fromkeys(("gs", "gcs"), ("gs", "gcs")),
    **dict.fromkeys(("abfs", "abfss", "wasb", "wasbs", "az"), ("abfs", "azure")),
    "hdfs": ("hdfs", "hdfs"),
    "webhdfs": ("webhdfs", "webhdfs"),
}
"""For each scheme, fsspec's protocol and the pip extra that brings it."""
_OPTIONS: dict[str, dict[str, Any]] = {"abfs": {"anon": False}}
_BLOCK = 4 * MIB


def address_of(url: str) -> tuple[str, str]:
    """As fsspec writes it, and its extra."""
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in STORES:
        raise HmtopError(url, f"hmtop cannot read {scheme}://", f"Give a path, or one of {', '.join(STORES)}")
    protocol, extra = STORES[scheme.lower()]
    if protocol in ("s3", "gs") and re.match(r"[^/]*[:@]", rest):
        raise HmtopError(
            f"{scheme}://", "the address holds a login", "Give the keys as the store's SDK takes them"
        )
    return f"{protocol}://{rest}", extra


def files_at(url: str) -> list[Source]:
    """A file, the files under a folder, or those that a glob matches."""
    import fsspec

    address, extra = address_of(url)
    logging.getLogger().addHandler(logging.NullHandler())  # or the SDKs print tracebacks as they retry
    try:
        store, path = fsspec.url_to_fs(address, **_OPTIONS.get(address.partition(":")[0], {}))
        matches = store.glob(path, detail=True) if re.search(r"[*?\[]", path) else {path: store.info(path)}
        # The names keep the user's scheme and host.
        inner = re.sub(r"^\w+://[^/]*/?", "", url).rstrip("/")
        host, prefix = redact(url.rstrip("/").removesuffix(inner)), path.rstrip("/").removesuffix(inner)
        source = partial(_source, store, host.rstrip("/"), prefix)
        found = []
        for match, info in sorted(matches.items()):
            if info["type"] == "file":
                found.append(source(info))
                continue
            for key, each in sorted(store.find(match, detail=True).items()):
                if each["type"] == "file" and not key.endswith("/"):
                    found.append(source(each, root=source({"name": match}).name.rstrip("/")))
        return found
    except ImportError as error:
        remedy = f"Install it: pip install 'hmtop[{extra}]'"
        raise HmtopError(url, "this store needs an extra that is not installed", remedy) from error
    except FileNotFoundError as error:
        raise HmtopError(url, "no such file or folder in the store", "Check the address") from error
    except Exception as error:
        raise failure(url, error, remote=True) from error


class _S3Object(Window):
    """One request for as long as it is read in order, where s3fs would make one for each block."""

    def __init__(self, store: Any, path: str, info: dict[str, Any]) -> None:
        super().__init__(self._fetch_again, info["size"])
        bucket, key, _ = store.split_path(path)
        self._get = partial(
            store.call_s3, "get_object", Bucket=bucket, Key=key, IfMatch=info.get("ETag", "*")
        )
        self._loop, self._next = store.loop, -1
        self._body: Any = None

    def close(self) -> None:
        if self._body and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._body.close)
        self._body = None

    def _fetch_again(self, length: int, offset: int) -> bytes:
        """A connection that breaks is taken up once where it broke."""
        try:
            return self._read(length, offset) if length else b""
        except Exception:
            self.close()
            return self._read(length, offset)

    def _read(self, length: int, offset: int) -> bytes:
        from fsspec.asyn import sync

        if not self._body or offset != self._next:
            self.close()
            self._body = self._get(Range=f"bytes={offset}-")["Body"]
        data = b""
        while len(data) < length:
            if not (piece := sync(self._loop, self._body.read, length - len(data))):
                raise ConnectionError("the connection broke")
            data += piece
        self._next = offset + length
        return data


def _source(store: Any, host: str, prefix: str, info: dict[str, Any], root: str = "") -> Source:
    path = info["name"]

    def beside(other: str) -> Source | None:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), other))
        with source.reading():
            return _source(store, host, prefix, store.info(target)) if store.isfile(target) else None

    written = next(filter(None, map(info.get, ("LastModified", "last_modified", "mtime"))), None)
    modified = written.timestamp() if isinstance(written, datetime) else written
    opener: Callable[[], Any] = partial(store.open, path, "rb", block_size=_BLOCK)
    if "s3" in store.protocol:
        opener = partial(_S3Object, store, path, info)
    name = f"{host}/{path.removeprefix(prefix).lstrip('/')}"
    source = Source(name, opener, info.get("size"), modified, beside, root, remote=True)
    source.version = str(info.get("ETag") or info.get("etag") or "")
    return source
