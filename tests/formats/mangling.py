"""Real files, damaged in the ways that fuzzing finds most with."""

import functools
import re

import msgspec
from hypothesis import strategies as st

from hmtop.events import Event

_PIECES = st.one_of(
    st.sampled_from(["", "0", "-", "-1", "9" * 9, "9" * 14, "9" * 5000, "٣", "[", "]", "(", "->", "\n", ","]),
    st.text(max_size=4),
)


@functools.cache
def _lines(path):
    return path.read_text().splitlines(keepends=True)


@st.composite
def mangled(draw, path, length=40):
    """A run of the file's lines, with some numbers, words and brackets replaced."""
    lines = _lines(path)
    start = draw(st.integers(0, max(len(lines) - length, 0)))
    tokens = re.split(r"(\d+|[\[\]()\n])", "".join(lines[start : start + length]))
    for _ in range(draw(st.integers(0, 8))):
        tokens[draw(st.integers(0, len(tokens) - 1))] = draw(_PIECES)
    return "".join(tokens)


def survives_a_trace(events):
    """Whether every value is within the bounds that a trace's reader checks."""
    return msgspec.json.decode(msgspec.json.encode(events), type=list[Event]) == events
