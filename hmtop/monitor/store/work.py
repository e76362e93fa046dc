"""One job's stages and queries, and which of them a JVM was busy with at some moment."""

from collections.abc import Iterator
from itertools import zip_longest

from hmtop.events.stages import Query, Stage, StageEvent
from hmtop.model.code import Work
from hmtop.model.views import Span

_KEPT = 2500
_LATE = 3.0
"""Seconds by which news of a death may follow the end of its query."""
_NARROWEST = 1 / 60
"""Of a chart's width."""


class JobWork:
    def __init__(self) -> None:
        self._stages: dict[tuple[int, float], Stage] = {}
        self._queries: list[Query] = []
        self._answers: dict[tuple[str | None, bool], tuple[float, Work]] = {}
        """The last for each JVM. Every frame asks again about the moment of a flagged one's trouble."""
        self._asked_until = 0.0

    def take(self, event: StageEvent) -> None:
        """A stage that comes again takes its own place."""
        if event.t <= self._asked_until:
            self._answers.clear()
        if isinstance(event, Query):
            self._queries.append(event)
            del self._queries[:-_KEPT]
        else:
            self._stages[event.number, event.t] = event
            if len(self._stages) > _KEPT:
                del self._stages[next(iter(self._stages))]

    def at(self, t: float, executor: str | None, driver: bool) -> Work:
        known = self._answers.get((executor, driver))
        if known is None or known[0] != t:
            known = self._answers[executor, driver] = t, self._find(t, executor, driver)
            self._asked_until = max(self._asked_until, t)
        return known[1]

    def _find(self, t: float, executor: str | None, driver: bool) -> Work:
        stages = [stage for stage in self._stages.values() if stage.t <= t]
        queries = [query for query in self._queries if query.t <= t]
        failed = [stage for stage in stages if executor in stage.failed_on and (stage.end or t) >= t - _LATE]
        running = failed or [stage for stage in stages if (stage.end or t) >= t] or stages[-1:]
        if not driver:
            numbers = {stage.query for stage in running}
            query = next((each for each in queries[::-1] if {each.number} == numbers), None)
            return Work(running, query, stages, queries)
        recent = [query for query in queries if (query.end or t) >= t - _LATE] or queries[-1:]
        query = max(recent, key=lambda each: (each.failed, (each.end or t) >= t, each.t), default=None)
        if query and (query.failed or not any(stage.t > (query.end or t) for stage in running)):
            return Work([each for each in stages if each.query == query.number], query, stages, queries)
        return Work(running, None, stages, queries)

    def spans(self, start: float, end: float) -> Iterator[Span]:
        """Each until the next one begins. Those too brief to draw are left out."""
        least = (end - start) * _NARROWEST
        shown = [
            Span(f"stage {each.number}", max(each.t, start), min(each.end or end, end), str(each.number))
            for each in self._stages.values()
            if min(each.end or end, end) - max(each.t, start) > least
        ]
        for span, following in zip_longest(shown, shown[1:]):
            yield Span(
                span.phase, span.start, min(span.end, following.start) if following else span.end, span.short
            )
