"""The file for what does not fit in the reader's memory. It has no name, so it is gone once hmtop is."""

import errno
import os
import tempfile
from collections.abc import Callable
from typing import IO

from hmtop.errors import HmtopError

_ON_DISK = "/var/tmp"
"""/tmp is often kept in memory."""


class Scratch:
    def __init__(self, dump_name: str, notify: Callable[[str], None]) -> None:
        self._dump_name, self._notify = dump_name, notify
        self._folder = os.environ.get("TMPDIR") or (_ON_DISK if os.access(_ON_DISK, os.W_OK) else "/tmp")
        self._file: IO[bytes] | None = None

    def close(self) -> None:
        if self._file:
            self._file.close()

    def descriptor(self) -> int:
        if not self._file:
            try:
                self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            except OSError as error:
                raise self.failure(error.errno or errno.EIO) from error
            self._notify(f"Spilling to a temporary file in {self._folder}, to save memory.")
        return self._file.fileno()

    def failure(self, number: int) -> HmtopError:
        why = "the disk is full" if number == errno.ENOSPC else os.strerror(number)
        return HmtopError(
            self._dump_name,
            f"cannot spill to a temporary file in {self._folder}: {why}",
            "Set TMPDIR to a folder with room for twice the unpacked dump",
        )
