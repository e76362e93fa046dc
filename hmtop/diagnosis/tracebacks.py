"""The user's line in a Python traceback. The lines of source and the message are never kept."""

import re

from hmtop.probe.frames import Frame, site, users_frame

_START = "most recent call last"
_FRAME = re.compile(r'File "([^"\n]{1,1000})",\sline\s(\d{1,9}),\sin\s([\w<>.]{1,200})')
_LONGEST = 20_000
_DEATH = re.compile(
    r"OutOfMemory|enough memory|maxResultSize|(?:Executor|TaskResult)Lost|was shut down|Py4J(?:Network)?Error"
)
SITE = re.compile(r"[\w<>.]+ at .+:\d+")
"""How it stands among the frames of a JVM's stack."""


def _stack(traceback: str) -> list[Frame]:
    """Innermost first."""
    frames = _FRAME.findall(traceback[:_LONGEST])
    return [Frame(function, path.replace("\\", "/"), int(line)) for path, line, function in frames[::-1]]


def site_before(text: str, position: int) -> str | None:
    """Such as `normalise at job.py:17`, of the traceback that ends at `position`."""
    _, found, traceback = text[max(position - _LONGEST, 0) : position].rpartition(_START)
    stack = _stack(traceback)
    index = users_frame(stack)
    return site(stack, index) if found and index is not None else None


def failed_call(text: str, any_error: bool = False) -> str:
    """The call into the JVM at which a driver's program failed, such as `toPandas at job.py:6`.

    It is the first whose error tells of memory or of a death. With `any_error`, the last will do instead.
    """
    call = ""
    for traceback in text.split(_START):
        stack = _stack(traceback)
        gateway = max(
            (at for at, each in enumerate(stack) if each.path.endswith("java_gateway.py")), default=-1
        )
        if gateway >= 0 and (index := users_frame(stack[gateway:])):
            called, caller = stack[gateway + index - 1 : gateway + index + 1]
            call = f"{called.function.strip('<>')} at {caller.path}:{caller.line}"
            if _DEATH.search(traceback[:_LONGEST]):
                return call
    return call * any_error


def tells_of_call(line: str) -> bool:
    """Whether `failed_call` needs this line of a log."""
    return line.startswith(('File "', "Traceback (")) or (line[:3] != "at " and bool(_DEATH.search(line)))
