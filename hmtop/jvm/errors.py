"""What each OutOfMemoryError says has run out."""

import re
from typing import Literal

Space = Literal["heap", "direct", "metaspace", "threads"]

NAME = "java.lang.OutOfMemoryError"
# An application can throw the error with any message, so only the JVM's own wordings are kept.
_MESSAGES: dict[Space, str] = {
    "heap": r"Java heap space|GC overhead limit exceeded|Requested array size exceeds VM limit"
    r"|Required array (?:size too large|length \d{1,10} \+ \d{1,10} is too large)",
    "direct": r"Direct buffer memory|Cannot reserve \d{1,18} bytes of direct buffer memory|Map failed",
    "metaspace": r"Metaspace|PermGen space|Compressed class space",
    "threads": r"unable to create (?:new )?native thread",
}


def message_of(text: str) -> str:
    """Of the first such error in `text`."""
    match = re.match(f": ({'|'.join(_MESSAGES.values())})", text.partition("OutOfMemoryError")[2], re.ASCII)
    return match[1] if match else ""


def space_of(message: str) -> Space:
    return next((space for space, wording in _MESSAGES.items() if re.match(wording, message)), "heap")
