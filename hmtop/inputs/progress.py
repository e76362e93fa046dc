"""One line on the terminal while a long read goes on."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hmtop.text import printable, size

_QUIET, _EVERY = 0.7, 0.2
_due = time.monotonic() + _QUIET
"""For all files together, since many short reads are a long one too."""


def silence() -> None:
    """In a process whose parent shows the progress."""
    global _due
    _due = float("inf")


@contextmanager
def shown(
    name: str, total: int | None, spell: Callable[[int], str] = size
) -> Iterator[Callable[[int], None]]:
    """Gives a function for the amount read so far. Only the main thread draws: others serve a screen."""
    drawn = False

    def advance(done: int) -> None:
        global _due
        nonlocal drawn
        if time.monotonic() >= _due and threading.current_thread() is threading.main_thread():
            _due = time.monotonic() + _EVERY
            if sys.stderr.isatty() and (total or done >> 20):  # a paste is no long read
                drawn, amount = True, spell(done) + (f" of {spell(total)}" if total else "")
                print(
                    f"\r\x1b[KReading {printable(name[-50:])}: {amount}\r",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )

    try:
        yield advance
    finally:
        if drawn:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
