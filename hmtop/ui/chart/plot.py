"""What a chart shows, as data."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from hmtop.text import size

Dash = Literal["solid", "dashed", "dotted"]


class Line(Struct, frozen=True):
    """NaN is a gap. The label stands at the line's right end, with its last value."""

    label: str
    times: Sequence[float]
    values: Sequence[float]
    ink: str = "used"
    dash: Dash = "solid"
    step: bool = False
    """A value holds until the next, as a prediction or a limit does."""
    floor: Sequence[float] | None = None
    """Makes it a band, from these values up to `values`."""
    off_scale: bool = False
    """It is so high that it would flatten the others, so it gets only its label."""


class Plot(Struct, frozen=True):
    title: str
    start: float
    end: float
    lines: Sequence[Line]
    """The first is drawn on top (but for dashed ones), and is the last to lose its label."""
    note: str = ""
    top: float | None = None
    """None fits the highest value."""
    log_floor: float | None = None
    """Makes the scale logarithmic, from this value up."""
    label: Callable[[float], str] = size


def level(label: str, value: float, start: float, end: float, ink: str, dash: Dash = "dashed") -> Line:
    """A horizontal line."""
    return Line(label, (start, end), (value, value), ink, dash, step=True)
