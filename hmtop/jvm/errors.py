"""What each OutOfMemoryError says has run out."""

import re
from typing import Literal

Space = Literal["heap", "direct", "metaspace", "threads"]

NAME = "java.lang.OutOfMemoryError"
FULL = r"Java heap space"
THRASHING = r"GC overhead limit exceeded"
ARRAY = (
    r"Requested array size exceeds VM limit|Required length exceeds implementation limit"
    r"|Required array (?:size too large|length \d{1,10} \+ \d{1,10} is too large)"
    r"|UTF16 String size is \d{1,10}"
)
DIRECT = r"Direct buffer memory|Cannot reserve \d{1,18} bytes of direct buffer memory"
MAPPING = r"Map failed"
METASPACE = r"Metaspace|Compressed class space"
PERMGEN = r"PermGen space"
THREADS = r"unable to create (?:new )?native thread"

# An application can throw the error with any message, so only the JVM's own wordings are kept.
_MESSAGES: dict[Space, str] = {
    "heap": f"{FULL}|{THRASHING}|{ARRAY}",
    "direct": f"{DIRECT}|{MAPPING}",
    "metaspace": f"{METASPACE}|{PERMGEN}",
    "threads": THREADS,
}
_THROWERS: dict[str, Space] = {
    "sun.misc.Unsafe.allocateMemory": "direct",
    "jdk.internal.misc.Unsafe.allocateMemory": "direct",
    "java.nio.Bits.reserveMemory": "direct",
    "java.util.zip.Inflater.init": "direct",
    "java.util.zip.Deflater.init": "direct",
    "java.util.zip.ZipFile.open": "direct",
    "java.lang.Thread.start0": "threads",
}


def message_of(text: str) -> str:
    """Of the first such error in `text`."""
    match = re.match(f": ({'|'.join(_MESSAGES.values())})", text.partition("OutOfMemoryError")[2], re.ASCII)
    return match[1] if match else ""


def space_of(message: str, thrower: str = "") -> Space:
    """An error with no message is told by `thrower`, the top frame of its stack."""
    stated = (space for space, wording in _MESSAGES.items() if re.match(wording, message))
    by_frame = (space for frame, space in _THROWERS.items() if thrower.lower().startswith(frame.lower()))
    return next(stated, None) or next(by_frame, "heap")
