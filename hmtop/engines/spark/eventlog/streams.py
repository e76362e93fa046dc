"""The state that streaming queries keep in their executors' heaps, batch by batch."""

from collections.abc import Iterator

from hmtop.engines.spark.eventlog.entries import Progress
from hmtop.engines.spark.state import MAX_STATEFUL, Reading
from hmtop.events.jvm import LogFact

_MAX_POINTS = 256
_MAX_FACTS = 20_000
"""Over all executors, since each gets the course of the state."""


class _StateHistory:
    def __init__(self) -> None:
        self.points: list[tuple[float, Reading]] = []
        self._batches, self._stride = 0, 1

    def add(self, t: float, reading: Reading) -> None:
        """The last point is always the latest batch, and the others are evenly thinned."""
        if self._batches and (self._batches - 1) % self._stride:
            self.points.pop()
        self.points.append((t, reading))
        self._batches += 1
        if len(self.points) > _MAX_POINTS:
            self.points, self._stride = self.points[::2], 2 * self._stride


class Streams:
    def __init__(self) -> None:
        self._courses: dict[tuple[str, int], _StateHistory] = {}

    def take(self, t: float, progress: Progress) -> None:
        for index, state in enumerate(progress.state_operators):
            key = progress.id, index
            in_heap = state.custom_metrics is None or state.custom_metrics.rocksdb_sst_file_size is None
            if not in_heap or (key not in self._courses and len(self._courses) == MAX_STATEFUL):
                continue
            course = self._courses.setdefault(key, _StateHistory())
            before = course.points[-1][1] if course.points else Reading()
            reading = Reading(
                state.operator_name,
                before.input + sum(source.num_input_rows for source in progress.sources),
                state.num_rows_total,
                state.memory_used_bytes,
                before.removed + state.num_rows_removed,
                int("watermark" in (progress.event_time or ())),
            )
            course.add(t, reading)

    @property
    def stateful(self) -> bool:
        return bool(self._courses)

    def facts(
        self, jvm: str, start: float, end: float, lives: list[tuple[float, float]]
    ) -> Iterator[LogFact]:
        """For one executor. `lives` has the start and end of each that ran tasks, and so shared the state."""
        for number, course in enumerate(self._courses.values()):
            points = [point for point in course.points if start <= point[0] <= end]
            stride = len(points) // max(_MAX_FACTS // len(lives) // len(self._courses), 8) + 1
            for t, reading in reversed(points[::-stride]):
                yield reading.fact(t, jvm, number, sum(first <= t <= last for first, last in lives) or 1)
