"""The command that `hmtop record -- COMMAND` runs."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Self

from hmtop.errors import HmtopError


class WrappedCommand:
    """Runs as it would without hmtop: it gets our signals, and nothing that befalls the recording ends it."""

    def __init__(self, command: Sequence[str], ended: threading.Event, keep_off_stdout: bool) -> None:
        try:
            self._process = subprocess.Popen(command, stdout=sys.stderr if keep_off_stdout else None)
        except OSError as error:
            raise HmtopError(
                command[0], error.strerror or str(error), "Check the command after --"
            ) from error
        self.pid = self._process.pid
        self._handlers = {
            number: signal.signal(number, self._forward)
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
            if signal.getsignal(number) != signal.SIG_IGN
        }
        threading.Thread(target=self._announce_end, args=[ended], daemon=True).start()

    def wait(self) -> int:
        """The exit code, as a shell reports it."""
        code = self._process.wait()
        return code if code >= 0 else 128 - code

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.wait()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _announce_end(self, ended: threading.Event) -> None:
        self.wait()
        ended.set()

    def _forward(self, number: int, _: object) -> None:
        # The terminal sends Ctrl-C to both of us, and a second one makes Hive quit without cleaning up.
        if number != signal.SIGINT or not _in_foreground():
            self._process.send_signal(number)


def _in_foreground() -> bool:
    for descriptor in (0, 1, 2):
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
