"""Taking the terminal, and giving it back whatever ends the program."""

import asyncio
import os
import signal
from typing import TYPE_CHECKING

from hmtop.errors import HmtopError

if TYPE_CHECKING:  # commands check for a terminal before they pay for Textual
    from textual.app import App

_KEYBOARD, _DISPLAY = 0, 2
"""Textual draws on standard error."""


def require_terminal() -> None:
    if not (os.isatty(_KEYBOARD) and os.isatty(_DISPLAY)):
        raise HmtopError(
            "the screen", "it needs a terminal", "In a script or a pipe, use `hmtop ps`, `record` or `check`"
        )


async def run_until_signal(app: "App[None]") -> int | None:
    """Returns the signal that ended the app, if one did.

    An exception from a handler could strike anywhere in Textual and leave the terminal raw.
    """
    loop = asyncio.get_running_loop()
    received: list[int] = []

    def leave(number: int, _: object) -> None:
        received.append(number)
        if not os.isatty(_DISPLAY):
            _discard_output()
        loop.call_soon_threadsafe(app.exit)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGINT") if hasattr(signal, name)]
    before = {
        number: signal.signal(number, leave)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        await app.run_async()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return received[0] if received else None


def _discard_output() -> None:
    """The terminal has hung up. A failed write would end Textual's writer, and the app would wait for it."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _DISPLAY)
    os.close(nowhere)
