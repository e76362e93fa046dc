"""Text as it was pasted, reduced to the words that the program wrote."""

import html
import re
import string
from bisect import bisect_left
from collections import Counter
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

_LOWER = str.maketrans(string.ascii_uppercase + "\n", string.ascii_lowercase + " ")
_BREAKS = re.compile(r"\\{1,8}[nr]|#01[25]|<br ?/?>|%0A|\r")
_GAPS = re.compile(r"\\{1,8}t|#011|\\u0009|\^I|\\$", re.M)
_DECORATION = re.compile(
    r"(?:\x1b|\\u001b|\\x1b|\\033)\[[\d;]{0,20}[mK]|[\u200b\ufeff`]|\*\*|\\{1,8}(?=[\"'/$_<>*\[\]])"
)
_ESCAPED = re.compile(r"\\{1,8}u00([2-7][\da-fA-F])")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]{0,8}>)+", re.M)
_ENTITY = re.compile(r"&(?:\w{2,6}|#\w{2,6});")
_FRAME = (
    r"(?:\bat (?:[\w.@$-]{0,60}/){0,2}|(?<![\w.$/])(?=[\w.$<>]{1,300} ?\((?:[\w$]{1,99}\.(?:java|scala)"
    r"|native m|unknown s)))"
    r"([a-z_$][\w$]{0,99}(?:\.[\w$<>]{1,150}){1,20}(?= ?\()"
    r"|[a-z]{2,6}(?:\.[\w$<>]{1,150}){2,20})(?: ?\([^()]{0,99}\))?"
)


@cache
def lowered(pattern: str) -> re.Pattern[str]:
    """For text in lower case, which is searched several times faster than with IGNORECASE."""
    plain = re.sub(r"\\.|\(\?P|[A-Z]", lambda match: match[0] if match[0][1:] else match[0].lower(), pattern)
    return re.compile(plain, re.ASCII)


class StackFrame(NamedTuple):
    start: int
    end: int
    name: str


class LogText:
    """Line ends count as spaces, so a flattened or a wrapped text reads as the original does."""

    def __init__(self, raw: str) -> None:
        self.text = _cleaned(raw)
        self.low = self.text.translate(_LOWER)
        """What patterns are matched in. Its positions are those of `text`."""
        self._spans: dict[str, list[tuple[int, int]]] = {}
        self._holds: dict[str, bool] = {}

    def holds(self, pattern: str) -> bool:
        if pattern not in self._holds:
            self._holds[pattern] = bool(lowered(pattern).search(self.low))
        return self._holds[pattern]

    def spans(self, pattern: str) -> list[tuple[int, int]]:
        if pattern not in self._spans:
            self._spans[pattern] = [match.span() for match in lowered(pattern).finditer(self.low)]
        return self._spans[pattern]

    def around(self, pattern: str, position: int) -> list[tuple[int, int]]:
        """The last match that starts before `position`, and the first that does not."""
        spans = self.spans(pattern)
        index = bisect_left(spans, (position, 0))
        return spans[max(index - 1, 0) : index + 1]

    @cached_property
    def frames(self) -> list[StackFrame]:
        found = lowered(_FRAME).finditer(self.low)
        return [StackFrame(*match.span(), self.text[match.start(1) : match.end(1)]) for match in found]


def _cleaned(raw: str) -> str:
    text = _unwrapped(raw.replace("\r\n", "\n"))
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    text = _GAPS.sub(" ", _BREAKS.sub("\n", _DECORATION.sub("", text)))
    text = _QUOTE_MARKS.sub("", _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _unwrapped(text: str) -> str:
    """A terminal breaks every long line at its own width, even inside a word."""
    lines = text.split("\n")
    widths = Counter(map(len, lines))
    width = max(widths)
    if not (60 <= width <= 250 and len({line for line in lines if len(line) == width}) > 1):
        return text
    starts = re.compile(r"\s+at |\d{2,4}[/-]\d\d[/-]\d\d")
    joined = [lines[0]]
    for previous, line in pairwise(lines):
        joined.append(line if len(previous) == width and not starts.match(line) else f"\n{line}")
    return "".join(joined)
