"""The user's line in a Python traceback. The lines of source and the message are never kept."""

import re

from hmtop.probe.frames import Frame, site, users_frame

_FRAME = re.compile(r'File "([^"\n]{1,1000})",\sline\s(\d{1,9}),\sin\s([\w<>.]{1,200})')
_LONGEST = 20_000
SITE = re.compile(r"[\w<>.]+ at .+:\d+")
"""How it stands among the frames of a JVM's stack."""


def site_before(text: str, position: int) -> str | None:
    """Of the traceback that ends at `position`."""
    _, found, traceback = text[max(position - _LONGEST, 0) : position].rpartition("most recent call last")
    stack = [Frame(function, path, int(line)) for path, line, function in _FRAME.findall(traceback)][::-1]
    index = users_frame(stack)
    return site(stack, index) if found and index is not None else None
