"""From a log of any size, the few excerpts that tell of a failure.

A short text is kept whole. In a long one, only what lies around a cue is decoded at all.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from hmtop.diagnosis import catalogue
from hmtop.redaction import honour
from hmtop.text import KIB

WHOLE = 128 * KIB
MAX_SHAPES = 48
"""Of one cue, how many different excerpts are kept."""
MAX_COUNTED = 100_000

_BEFORE, _AFTER = 3 * KIB, 12 * KIB
_HEADING, _LAUNCH = b"Container: container_", b'exec /bin/bash -c "'
_CUES = (_HEADING, _LAUNCH, *dict.fromkeys(cue.encode() for cue in catalogue.cues()))
_ATTEMPT = re.compile("|".join(table.attempts for table in catalogue.tables() if table.attempts).encode())
_FRAME = re.compile(rb"\sat ([\w.$<>/]{1,200})")
_FIGURE = re.compile(rb" (?:of [\d.,]+ ?[KMGT]|-Xmx\w+|(?:[cC]ode|[sS]tatus)\W+(?:is )?\d+|driver\))")
"""What sets two failures in the same words apart: a limit, a heap, an exit code."""
_REDACTION = re.compile(rb"""spark\.redaction\.regex["']?[ =:]+["']?([^\s"']+)""")
_WORD = 8
_MIXER = 0x9E3779B97F4A7C15


@dataclass
class Excerpt:
    before: str
    text: str = ""
    """From its cue onwards. With none, all of `before` is to be read."""
    attempts: set[str] = field(default_factory=set)
    """Those that failed in the same words."""


def excerpts_of(blocks: Iterable[bytes]) -> tuple[list[Excerpt], str]:
    """With the start of the text, which says most about the job."""
    blocks, head = iter(blocks), b""
    while len(head) <= WHOLE and (block := next(blocks, b"")):
        head += block
    for stated in _REDACTION.findall(head):
        honour(_decoded(stated))
    if len(head) <= WHOLE:
        return [Excerpt(section) for section in _by_container(_decoded(head))], ""
    found = _LogFilter()
    for data, start, end in _overlapping(chain([head], blocks)):
        for position, cue in found.finder.find(data):
            if start <= position < end:
                found.take(data, position, cue)
        found.take_exception(data, start, end)
    return [*found.excerpts.values(), *found.first_exception], _decoded(head[:_AFTER])


def _by_container(text: str) -> list[str]:
    """In the output of `yarn logs`, one container's files say nothing of another's."""
    first, *rest = re.split(rf"({_HEADING.decode()}\S+)(?= on \S+\s+(?:=|Log))", text)
    sections: dict[str, str] = defaultdict(str)
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        sections[heading] += heading + body
    return [first, *sections.values()]


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _overlapping(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Each block, with the range whose surroundings it holds in full."""
    data, start = b"", 0
    for block in blocks:
        data += block
        if (end := len(data) - _AFTER) > start + _BEFORE:
            yield data, start, end
            data, start = data[end - _BEFORE :], _BEFORE
    yield data, start, len(data)


class _Finder:
    """Looks for all cues in one pass, where a search for each would take a hundred.

    Wherever a cue of 15 bytes lies, it covers one aligned 8-byte word, and that word is one of eight.
    """

    def __init__(self) -> None:
        import numpy as np

        self._cues: dict[int, list[tuple[bytes, int]]] = defaultdict(list)
        for cue in _CUES:
            for offset in range(_WORD):
                self._cues[int.from_bytes(cue[offset : offset + _WORD], "little")].append((cue, offset))
        self._words = np.array(sorted(self._cues), "<u8")
        self._hashes = np.zeros(1 << 16, bool)
        self._hashes[self._words * np.uint64(_MIXER) >> np.uint64(48)] = True

    def find(self, data: bytes) -> list[tuple[int, bytes]]:
        import numpy as np

        words = np.frombuffer(data, "<u8", len(data) // _WORD)
        hashes = words * np.uint64(_MIXER)
        hashes >>= np.uint64(48)
        near = np.flatnonzero(self._hashes.take(hashes.view(np.int64)))
        hits = near[self._words.take(self._words.searchsorted(words[near]), mode="clip") == words[near]]
        return sorted(
            (index * _WORD - offset, cue)
            for index, word in zip(hits.tolist(), words[hits].tolist(), strict=True)
            for cue, offset in self._cues[word]
            if data.startswith(cue, index * _WORD - offset)
        )


class _LogFilter:
    def __init__(self) -> None:
        self.finder = _Finder()
        self.excerpts: dict[tuple[bytes, ...], Excerpt] = {}
        self._shapes: Counter[bytes] = Counter()
        self._hits: Counter[bytes] = Counter()
        self._opening = b""
        """In the output of `yarn logs`, the heading and the launch command of the present container."""
        self._owner = b""
        self.first_exception: list[Excerpt] = []
        """A short text gives its first exception even if no cue is in it."""

    def take_exception(self, data: bytes, start: int, end: int) -> None:
        position = (
            -1
            if self.first_exception or self._hits.total() > MAX_SHAPES
            else data.find(b"Exception: ", start, end)
        )
        if position >= 0:
            window = data[max(position - KIB, 0) : position + _AFTER]
            uncued = window[: next((at for at, _ in self.finder.find(window) if at > KIB), None)]
            self.first_exception = [Excerpt(_decoded(uncued.rpartition(b"\n")[0]))]

    def take(self, data: bytes, position: int, cue: bytes) -> None:
        line = data[position : position + _BEFORE].partition(b"\n")[0]
        if cue in (_HEADING, _LAUNCH):
            self._open(line, data[position - 1 : position] == b"\n")
            return
        if data[position - 2 : position] == b"On":
            return  # a flag, such as HeapDumpOnOutOfMemoryError
        self._hits[cue] += 1
        if self._hits[cue] > 2 * MAX_COUNTED:
            return
        named = _ATTEMPT.findall(data, max(position - 400, 0), position)
        attempt = named[-1] if named else self._owner
        frames = _FRAME.findall(data, position, position + KIB)[:5]
        # The same words may be about a map or a reducer, and the lines around them say which.
        near = data[max(position - 400, 0) : position + 600]
        words = b" ".join([attempt, line[:60], *frames, *_ATTEMPT.findall(near)[:6]])
        shape = (cue, words.translate(None, b"0123456789"), *_FIGURE.findall(near)[:6])
        if shape not in self.excerpts and self._shapes[cue] < MAX_SHAPES:
            self._shapes[cue] += 1
            before = data[max(position - _BEFORE, 0) : position].rpartition(b"\n" + _HEADING)[2]
            after = data[position : position + _AFTER].partition(b"\n" + _HEADING)[0]
            self.excerpts[shape] = Excerpt(_decoded(self._opening + before), _decoded(after))
        if attempt and (excerpt := self.excerpts.get(shape)) and len(excerpt.attempts) < MAX_COUNTED:
            excerpt.attempts.add(_decoded(attempt))

    def _open(self, line: bytes, starts_line: bool) -> None:
        if starts_line and line.startswith(_LAUNCH):
            self._opening = self._opening.partition(b"\n")[0] + b"\n" + line + b"\n"
        elif starts_line and not self._opening.startswith(line):  # Hadoop 3 repeats it for each file
            self._opening = line + b"\n"
        else:
            return
        self._owner = (_ATTEMPT.findall(self._opening) or [b""])[-1]
