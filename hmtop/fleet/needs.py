"""What one kind of a job's JVMs needs, from all of its runs."""

from collections.abc import Sequence
from statistics import median

from hmtop.diagnosis import sizer
from hmtop.diagnosis.sizer import Need
from hmtop.fleet.forecast import Trend, full_share
from hmtop.model.runs import Demand, Run

_LIKE_INPUT = 1.25
"""A run that read more than this many times what the present ones do may have needed all that it used."""


def need_of(runs: Sequence[Run], older: Sequence[Run], role: str, trends: Sequence[Trend]) -> Need:
    """`runs` are of the present plan, and `older` of earlier ones. It is bounded only if one of `runs` is."""
    demands = [run.usage[role].demand for run in runs]
    bounded = [each for each in demands if not each.doubt]
    trust = max(1 - (len(bounded or demands) - 1) / (sizer.NEW_PLAN_RUNS - 1), 0)
    earlier = [run.usage[role].demand for run in older]

    def worst(name: str) -> float:
        past = trust * max((getattr(each, name) for each in earlier), default=0)
        return float(max(past, *(getattr(each, name) for each in demands)))

    peaks = without_spare_garbage([*older, *runs], role)
    used = max(trust * max(peaks[: len(older)], default=0), *peaks[len(older) :])
    measured = [each.live for each in bounded if each.live]
    # Of a heap that was only polled, any part may be live.
    live = max(sizer.likely_peak(measured) if measured else used, worst("live"))
    whole = [peak for peak, each in zip(peaks[len(older) :], demands, strict=True) if not each.doubt]
    outside, least = worst("outside"), max(worst("least_heap"), sizer.likely_peak(whole) if whole else 0)
    for trend in trends:
        # A smaller size must not bring its death within sight.
        rise, beyond = (
            ahead(trend) - trend.growth.at(0),
            trend.growth.at(trend.growth.horizon + sizer.RUNS_AHEAD),
        )
        if trend.forecast.fills == "heap":
            live, used = max(live, ahead(trend)), used + rise
            least = max(least, beyond / full_share(demands[-1]))
        else:
            outside = max(outside, beyond)
    least = max(least, used * _margin(demands[-1]))
    return Need("bounded" if bounded else "estimated", live, outside, least, worst("least_outside"))


def ahead(trend: Trend) -> float:
    """The need that a growing job is sized for."""
    growth = trend.growth
    return min(growth.at(min(growth.runs // 2, sizer.RUNS_AHEAD)), sizer.AFTER_DEATH * growth.at(0))


def _margin(demand: Demand) -> float:
    return sizer.FIXED_OLD if demand.fixed else sizer.NEXT_RUN


def without_spare_garbage(runs: Sequence[Run], role: str) -> list[float]:
    """Each run's peak of heap used, as it would be in the smallest heap that a whole run has measured.

    Anything up to that peak may have lived between two collections. But a large heap also holds garbage only
    because it is large. What its leanest run had beyond the smaller heap's runs is shown to be that.
    """
    gaps: dict[int, list[tuple[int, int]]] = {}
    for run in runs:
        if (usage := run.usage[role]).heap and usage.demand.live and not usage.demand.doubt:
            gaps.setdefault(usage.heap, []).append((usage.demand.used - usage.demand.live, run.input_bytes))
    if len(gaps) < 2:
        return [run.usage[role].demand.used for run in runs]
    smallest = min(gaps)
    gap, read = median(gap for gap, _ in gaps[smallest]), max(read for _, read in gaps[smallest])
    spare = {
        heap: max(min(min(own)[0] - gap, gap / smallest * (heap - smallest)), 0) for heap, own in gaps.items()
    }
    return [
        max(
            run.usage[role].demand.used
            - spare.get(run.usage[role].heap, 0) * (run.input_bytes <= _LIKE_INPUT * read),
            run.usage[role].demand.live,
        )
        for run in runs
    ]
