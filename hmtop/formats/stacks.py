"""Thread dumps, as `jcmd Thread.print` prints them."""

import re

from hmtop.events.contents import ThreadFrames
from hmtop.jvm.packages import is_user_code

MAX_THREADS, MAX_FRAMES, MAX_TEXT = 8, 8, 300

_MODULE = re.compile(r"\([^()]*/")


def user_frames(dump: str) -> tuple[ThreadFrames, ...]:
    """The threads that are in user code, each with those frames alone."""
    threads: list[tuple[str, list[str]]] = []
    for line in dump.partition("\nFound one Java-level deadlock")[0].split("\n"):  # which repeats stacks
        if line.startswith('"'):
            threads.append((line[1:MAX_TEXT].partition('" ')[0], []))
        elif threads and line.startswith("\tat "):
            frame = _MODULE.sub("(", line[4:MAX_TEXT].strip())
            if is_user_code(frame) and "$$Lambda" not in frame:
                threads[-1][1].append(frame)
    return tuple(ThreadFrames(name, tuple(frames[:MAX_FRAMES])) for name, frames in threads if frames)[
        :MAX_THREADS
    ]
