"""Summaries of logs, in SQLite. Each counts only for the same log and the same code."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec

import hmtop
from hmtop import paths
from hmtop.fleet.logs import Log
from hmtop.model.runs import Summary
from hmtop.text import warn

_KEPT_SECONDS = 180 * 86400
_AT_ONCE = 500
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS summaries (log BLOB PRIMARY KEY, seal BLOB, written REAL, summary BLOB)
"""
_decode = msgspec.msgpack.Decoder(Summary).decode


@cache
def rules_version() -> bytes:
    """Of all the code that a summary can depend on."""
    digest = hashlib.sha256(os.environ.get("HMTOP_ENGINES", "").encode())
    for folder, folders, names in os.walk(Path(hmtop.__file__).parent):
        folders[:] = sorted(set(folders) - {"ui", "report", "demo", "vmstream", "_adapters", "__pycache__"})
        for name in sorted(name for name in names if name.endswith(".py")):
            digest.update(Path(folder, name).read_bytes())
    return digest.digest()


def _hash(text: str, more: bytes = b"") -> bytes:
    return hashlib.sha256(text.encode(errors="backslashreplace") + more).digest()[:16]


def _seal(log: Log, summary: bytes) -> bytes:
    """It also shows a summary that the disk has changed."""
    return _hash(log.version, rules_version() + summary)


class Cache:
    """Each call is one transaction. Once the file has failed, there is no cache."""

    def __init__(self) -> None:
        self._path: Path | None = None
        with suppress(RuntimeError):  # a pod's user may have no home
            self._path = paths.cache() / "fleet.sqlite"

    def get(self, logs: Sequence[Log]) -> dict[str, Summary]:
        found, wanted = {}, {_hash(log.key): log for log in logs if log.version}
        with self._database() as database:
            keys = list(wanted)
            for part in (keys[start : start + _AT_ONCE] for start in range(0, len(keys), _AT_ONCE)):
                query = f"SELECT log, seal, summary FROM summaries WHERE log IN ({','.join('?' * len(part))})"
                for key, seal, summary in database.execute(query, part):
                    if key in wanted and isinstance(summary, bytes) and seal == _seal(wanted[key], summary):
                        found[wanted[key].key] = _decode(summary)
        return found

    def put(self, summaries: Sequence[tuple[Log, Summary]]) -> None:
        """A log that gave only a problem is tried again next time."""
        packed = [
            (log, msgspec.msgpack.encode(summary))
            for log, summary in summaries
            if log.version
            and (summary.runs or not summary.problems)
            and not any(run.private for run in summary.runs)
        ]
        rows = [(_hash(log.key), _seal(log, data), time.time(), data) for log, data in packed]
        with self._database() as database:
            database.executemany("REPLACE INTO summaries VALUES (?, ?, ?, ?)", rows)

    def prune(self) -> None:
        with self._database() as database:
            database.execute("DELETE FROM summaries WHERE written < ?", (time.time() - _KEPT_SECONDS,))

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._opened()) as database, database:
                yield database
        except sqlite3.Error as error:
            self._give_up(error)

    def _opened(self) -> sqlite3.Connection:
        for _ in range(2):
            try:
                if self._path:
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    os.close(os.open(self._path, os.O_CREAT | os.O_RDONLY, 0o600))
                    return _connect(self._path)
            except (sqlite3.Error, OSError) as error:
                self._give_up(error)
        return _connect(":memory:")

    def _give_up(self, error: Exception) -> None:
        """A damaged file is replaced."""
        if self._path and type(error) is sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink(missing_ok=True)
                return
        if self._path:
            warn(f"{self._path}: {error}. Going on without the cache; XDG_CACHE_HOME moves it.")
        self._path = None


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30)
    database.execute(_SCHEMA)
    return database
