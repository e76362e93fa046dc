"""In about how many runs a job that grows will die at its present size.

A forecast fits a line or a curve to what was live, and to the memory outside the heap. It takes three runs,
and a rise that noise would give once in a thousand times. A step, a spike, a week's rhythm and a cache that
Spark can evict are no growth. It looks 5 runs ahead for each run after the second, and 90 at most.
"""

from collections.abc import Callable, Sequence
from statistics import StatisticsError, correlation, linear_regression
from typing import Literal

from msgspec import Struct

from hmtop.diagnosis.sizer import FULL, FULL_IF_FIXED
from hmtop.fleet.growth import Growth, growth_of
from hmtop.model.runs import Demand, Run

_MOSTLY_MANAGED = 0.4
"""Of the growth of what is live. The engine spills or evicts its own, and the rest is then its garbage."""
_WITH_THE_INPUT = 0.8
"""The least correlation."""


class Forecast(Struct, frozen=True):
    """Its fields are JSON keys."""

    runs: int
    """The next run is the first."""
    low: int
    high: int
    fills: Literal["heap", "container"]
    grows_with: Literal["input", "time"]
    need: int
    growth: int
    """A run."""
    estimated: bool
    """It rests on readings that count garbage."""


class Trend(Struct, frozen=True):
    growth: Growth
    forecast: Forecast

    @property
    def deadly(self) -> bool:
        """Within as many runs as the history can speak for."""
        return self.forecast.runs <= self.growth.horizon


def full_share(demand: Demand) -> float:
    return FULL_IF_FIXED if demand.fixed else FULL


def trends_of(runs: Sequence[Run], role: str, heap: int, container: int) -> list[Trend]:
    """`runs` came to their end under one plan. `container` is 0 where there is none. The soonest first."""
    last = runs[-1].usage[role].demand

    def trend(
        figure: Callable[[Demand], int], limit: float, fills: Literal["heap", "container"], estimated: bool
    ) -> Trend | None:
        # Garbage grows with the heap, so readings that count it compare only at one size.
        own = [run for run in runs if not estimated or run.usage[role].heap == runs[-1].usage[role].heap]
        own = [run for run in own if figure(run.usage[role].demand)]
        values = [figure(run.usage[role].demand) for run in own]
        if len(set(values)) < 3 or limit <= 0:
            return None
        follows = _follows(values, [run.input_bytes for run in own])
        if not (growth := growth_of(values, follows)):
            return None
        rise, managed = growth.at(0) - growth.at(-1), [run.usage[role].demand.managed for run in own]
        if fills == "heap" and _slope(managed[-growth.runs :]) > _MOSTLY_MANAGED * _slope(
            values[-growth.runs :]
        ):
            return None
        span = (
            growth.runs_until(limit),
            growth.runs_until(0.95 * limit, 2),
            growth.runs_until(1.1 * limit, -2),
        )
        cause: Literal["input", "time"] = "input" if follows else "time"
        return Trend(growth, Forecast(*span, fills, cause, int(growth.at(0)), int(rise), estimated))

    if any(run.usage[role].demand.live for run in runs[-2:]):
        found = [
            trend(lambda demand: demand.live, full_share(last) * heap, "heap", False),
            trend(lambda demand: demand.outside, container - last.used, "container", False),
        ]
    else:
        found = [
            trend(lambda demand: demand.used, heap, "heap", True),
            trend(lambda demand: demand.resident or demand.outside, container, "container", True),
        ]
    return sorted(filter(None, found), key=lambda each: each.forecast.runs)


def _slope(values: Sequence[int]) -> float:
    return linear_regression(range(len(values)), values).slope


def _follows(values: Sequence[int], inputs: Sequence[int]) -> bool:
    """Whether the input grows, and the figure with it."""
    try:
        return bool(growth_of(inputs)) and correlation(values, inputs) >= _WITH_THE_INPUT
    except StatisticsError:
        return False
