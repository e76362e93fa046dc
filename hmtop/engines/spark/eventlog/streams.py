"""The state that streaming queries keep in their executors' heaps, batch by batch."""

from collections.abc import Iterator

from hmtop.engines.spark.eventlog.entries import Progress
from hmtop.events.jvm import LogFact

_MAX_OPERATORS = 16
_MAX_POINTS = 256
_MAX_FACTS = 20_000
"""Over all executors, since each gets the course of the state."""
_LARGEST = 2**55


class _Course:
    def __init__(self, name: str) -> None:
        self.name, self.taken, self.removed = name, 0, 0
        self.points: list[tuple[float, dict[str, int]]] = []
        self._batches, self._stride = 0, 1

    def add(self, t: float, values: dict[str, int]) -> None:
        """The last point is always the latest batch, and the others are evenly thinned."""
        if self._batches and (self._batches - 1) % self._stride:
            self.points.pop()
        self.points.append((t, values))
        self._batches += 1
        if len(self.points) > _MAX_POINTS:
            self.points, self._stride = self.points[::2], 2 * self._stride


class Streams:
    def __init__(self) -> None:
        self._courses: dict[tuple[str, int], _Course] = {}

    def take(self, t: float, progress: Progress) -> None:
        for index, state in enumerate(progress.state_operators):
            key = progress.id, index
            in_heap = state.custom_metrics is None or state.custom_metrics.rocksdb_sst_file_size is None
            if not in_heap or (key not in self._courses and len(self._courses) == _MAX_OPERATORS):
                continue
            course = self._courses.setdefault(key, _Course(state.operator_name[:60]))
            course.taken += sum(source.num_input_rows for source in progress.sources)
            course.removed += state.num_rows_removed
            values = {
                "input": course.taken,
                "rows": state.num_rows_total,
                "bytes": state.memory_used_bytes,
                "removed": course.removed,
                "watermark": int("watermark" in (progress.event_time or ())),
            }
            course.add(t, {name: min(max(value, 0), _LARGEST) for name, value in values.items()})

    def facts(
        self, jvm: str, start: float, end: float, lives: list[tuple[float, float]]
    ) -> Iterator[LogFact]:
        """For one executor. `lives` has the start and end of each that ran tasks, and so shared the state."""
        for number, course in enumerate(self._courses.values()):
            points = [point for point in course.points if start <= point[0] <= end]
            stride = len(points) // max(_MAX_FACTS // len(lives) // len(self._courses), 8) + 1
            for t, values in points[::-stride]:
                sharing = sum(first <= t <= last for first, last in lives) or 1
                yield LogFact(
                    t, jvm, "state", values | {"operator": number, "executors": sharing}, course.name
                )
