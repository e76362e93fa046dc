"""The jobs' input files. They are seeded, and generated on first use."""

import itertools
import random
import shutil
import threading
from base64 import b32encode

from hmtop import paths

FOLDER = paths.cache() / "corpus" / "inputs"
_LOCK = threading.Lock()
_COUNTRIES = ["us", "in", "br", "de", "jp", "ng", "fr", "mx", "id", "gb", "vn", "pl"]


def _letters(rng, count):
    return b32encode(rng.randbytes(count))[:count].decode().lower()


def _phrases(rng, count, words):
    """Runs of words whose frequencies follow Zipf's law."""
    vocabulary = [_letters(rng, rng.randint(3, 11)) for _ in range(60_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return [" ".join(rng.choices(vocabulary, cum_weights=weights, k=words)) for _ in range(count)]


def _text(rng, lines):
    phrases = _phrases(rng, 30_000, 14)
    return (f"{phrase}\n" for phrase in rng.choices(phrases, k=lines))


def _unbroken(rng, lines):
    """An export that lost its line ends."""
    return (line.replace("\n", "|") for line in _text(rng, lines))


def _pairs(rng, lines):
    return (f"{rng.getrandbits(16)} {rng.getrandbits(30)}\n" for _ in range(lines))


def _visits(rng, rows, guests=0.0, words=16):
    """visitor, url, day, country, amount, note. A share of `guests` have no account, and so one name."""
    notes = _phrases(rng, 2000, words)
    for _ in range(rows):
        bits = rng.getrandbits(64)
        visitor = "guest" if rng.random() < guests else f"v{bits % 200_000:07}"
        fields = f"{(bits >> 20) % 365}\t{_COUNTRIES[(bits >> 30) % 12]}\t{(bits >> 40) % 1000}"
        yield f"{visitor}\t/item/{bits >> 28:x}\t{fields}\t{bits:x} {notes[bits % 2000]}\n"


def _accounts(rng, rows, words=8):
    """visitor, country, profile; sorted by visitor."""
    profiles = _phrases(rng, 2000, words)
    return (f"v{row:07}\t{_COUNTRIES[row % 12]}\t{row:x} {profiles[row % 2000]}\n" for row in range(rows))


def _tera(rng, records):
    """TeraSort's records: 10 bytes of key and 90 of value."""
    values = [f"{_letters(rng, 9) * 10:.89}\n" for _ in range(1000)]
    return (f"{rng.getrandbits(40):010x}{values[record % 1000]}" for record in range(records))


_FILES = {
    "text": lambda rng: _text(rng, 130_000),
    "unbroken": lambda rng: _unbroken(rng, 1_400_000),
    "pairs": lambda rng: _pairs(rng, 500_000),
    "tera": lambda rng: _tera(rng, 1_000_000),
    "visits": lambda rng: _visits(rng, 150_000),
    "wide": lambda rng: _visits(rng, 250_000, words=120),
    "skewed": lambda rng: _visits(rng, 130_000, guests=0.8, words=120),
    "accounts": lambda rng: _accounts(rng, 20_000),
    "all-accounts": lambda rng: _accounts(rng, 600_000, words=60),
}


def folder_of(name):
    """`text-3` is a folder of three links to one text file, each for one map."""
    kind, _, files = name.rpartition("-")
    folder, source = FOLDER / name, FOLDER / f"{kind}.txt"
    with _LOCK:
        FOLDER.mkdir(parents=True, exist_ok=True)
        if not source.exists():
            with source.with_suffix(".partial").open("w") as file:
                file.writelines(_FILES[kind](random.Random(kind)))
            shutil.move(file.name, source)
        if not folder.exists():
            folder.mkdir()
            for index in range(int(files)):
                (folder / f"part-{index}").hardlink_to(source)
    return folder
