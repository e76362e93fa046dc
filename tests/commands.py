"""hmtop as users run it: a process of its own, with pipes or on a terminal."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time

HMTOP = [sys.executable, "-m", "hmtop"]
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@contextlib.contextmanager
def running(*args, **popen):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | popen
    with subprocess.Popen([*HMTOP, *map(str, args)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Terminal:
    """What has been drawn, in the order it was drawn, and a keyboard."""

    def __init__(self, process, device):
        self.process, self._device = process, device

    def press(self, keys):
        os.write(self._device, keys.encode())

    def read(self, timeout):
        ready, _, _ = select.select([self._device], [], [], timeout)
        return os.read(self._device, 1 << 20) if ready else b""

    def expect(self, pattern, timeout=60):
        """Waits until something that matches is drawn anew."""
        drawn, deadline = b"", time.monotonic() + timeout
        while not (match := re.search(pattern, text := _ESCAPES.sub("", drawn.decode("utf-8", "replace")))):
            assert time.monotonic() < deadline, f"{pattern!r} never showed in: {text[-3000:]}"
            assert self.process.poll() is None or select.select([self._device], [], [], 0)[0], text[-3000:]
            drawn += self.read(0.1)
        return match

    def settle(self, quiet):
        """Waits until nothing is drawn for `quiet` seconds. Returns when the last thing was."""
        last = time.monotonic()
        while self.read(quiet):
            last = time.monotonic()
        return last

    def time_key(self, key, quiet=0.5):
        """Seconds from a key press to the last change that it causes on an otherwise still screen."""
        began = time.monotonic()
        self.press(key)
        assert self.read(30), f"{key!r} changed nothing"
        return self.settle(quiet) - began

    def quit(self):
        self.press("q")
        while self.process.poll() is None:
            self.read(0.05)
        return self.process.returncode


@contextlib.contextmanager
def on_terminal(*args, stdin=None, size=(140, 40), own_session=True):
    """Ctrl-C and /dev/tty need a session. Benchmarks do without, to keep their share of the CPU."""
    device, line = pty.openpty()
    fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
    try:
        with running(
            *args,
            stdin=stdin or line,
            stdout=line,
            stderr=line,
            env=environment | {"TERM": "xterm-256color"},
            start_new_session=own_session,
            preexec_fn=lambda: own_session and fcntl.ioctl(line, termios.TIOCSCTTY, 0),
        ) as process:
            yield Terminal(process, device)
    finally:
        os.close(device)
        os.close(line)
