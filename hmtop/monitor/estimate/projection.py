"""Where a level that rises with a task's progress will be at the end of its input.

Only growth that kept step with progress is projected. Progress is what a recorded map has read of its split,
YARN's figure for a task, or a driver's finished tasks in its log or event log. A history keeps none for a
failed attempt. A line with no end is taken to be as long as its split.
"""

_POINTS = 64
_LEAST_SPAN = 0.02
"""Of the input. Over less, start-up and the reader's buffers outweigh the records."""


class Projection:
    __slots__ = ("_points", "_spacing")

    def __init__(self) -> None:
        self._points: list[tuple[float, int]] = []
        self._spacing = 0.0

    def add(self, progress: float, level: int) -> None:
        """Progress that goes back is that of another input."""
        points = self._points
        if points and progress < points[-1][0]:
            points.clear()
            self._spacing = 0.0
        if not points or progress > points[-1][0] + self._spacing:
            points.append((progress, level))
        if len(points) > _POINTS:
            del points[1::2]
            self._spacing = (progress - points[0][0]) / _POINTS

    @property
    def progress(self) -> float:
        return self._points[-1][0]

    @property
    def first(self) -> int:
        return self._points[0][1]

    def at_end(self) -> int | None:
        """None unless it rose steadily: in each half of the way, at half of its mean rate or more."""
        if len(points := self._points) < 3:
            return None
        (start, first), (end, last) = points[0], points[-1]
        if end - start < _LEAST_SPAN or last <= first:
            return None
        middle, level = min(points[1:-1], key=lambda point: abs(2 * point[0] - start - end))
        rate = (last - first) / (end - start)
        steady = 2 * min((level - first) / (middle - start), (last - level) / (end - middle)) >= rate
        return int(last + rate * (1 - end)) if steady else None
