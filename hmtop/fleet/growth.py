"""Whether a figure grows from run to run by more than its noise, and when it will reach a limit."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean, linear_regression, median
from typing import NamedTuple

LEAST_RUNS = 3
_WINDOWS = (60, 16, 8, 5)
"""The latest runs that are tried, so that growth which has just begun is seen too."""
_LEAST_NOISE = 0.05
"""Of the figure. A few points can lie on a line by chance, so this much is always supposed."""
_SUPPOSED_RUNS = 2
"""How many runs that supposition counts for."""
_FURTHEST = 90


class Growth(NamedTuple):
    """A line through the latest runs, or through their logarithms. Run 0 is the latest."""

    level: float
    slope: float
    noise: float
    error: float
    """Of the slope."""
    runs: int
    compound: bool = False
    spike: float = 0
    """How far above the line a run has been."""

    @property
    def horizon(self) -> int:
        """How many runs ahead it is trusted."""
        return min(5 * (self.runs - 2), _FURTHEST)

    def at(self, run: float) -> float:
        value = self.level + self.slope * run
        return math.exp(min(value, 60)) if self.compound else value

    def runs_until(self, limit: float, errors: float = 0) -> int:
        """`errors` is how many standard errors faster and higher it is taken to be."""
        slope = max(self.slope + errors * self.error, self.slope / 3)
        level = self.level + max(errors * self.noise, self.spike if errors > 0 else -math.inf)
        room = (math.log(max(limit, 1)) if self.compound else limit) - level
        return max(math.ceil(room / slope), 1)


def growth_of(values: Sequence[float], explained: bool = False) -> Growth | None:
    """`explained`: something that would cause it is known to grow, so less proof is needed."""
    if len(values) < LEAST_RUNS or min(values) <= 0:
        return None
    values, found = values[-_WINDOWS[0] :], None
    for window in dict.fromkeys(min(window, len(values)) for window in _WINDOWS):
        earlier, recent = values[:-window], values[-window:]
        if max(recent[-2:]) < (1 + 2 * _LEAST_NOISE) * max(
            earlier, default=0
        ):  # the rising part of a week or a month
            break
        steps = [abs(b - a) / max(a, b) for a, b in pairwise(earlier)]
        noise = max(_LEAST_NOISE, 1.5 * median(steps) if steps else 0)
        growth = _proven(recent, noise, explained)
        if growth and (not found or growth.at(1) - 2 * growth.error > 1.15 * found.at(1)):
            found = growth
    return found


def _proven(values: Sequence[float], noise: float, explained: bool) -> Growth | None:
    points = list(enumerate(values, 1 - len(values)))
    if fmean(values[len(values) // 2 :]) <= fmean(values[: len(values) // 2]) * (1 + _LEAST_NOISE / 2):
        return None
    points, strays = _without_strays(points)
    line, misfit = _fit(points, noise * fmean(values))
    curve, _ = _fit([(run, math.log(value)) for run, value in points], noise)
    curve = curve._replace(compound=True)
    if len(points) > LEAST_RUNS and (bent := sum((y - curve.at(x)) ** 2 for x, y in points)) < misfit / 3:
        line, misfit = curve, bent
    # About one in a thousand, by Student's t.
    needed = (3.1 + 16 / len(points) ** 1.1) * (0.6 if explained else 1)
    if line.slope < needed * line.error or _step_misfit([value for _, value in points]) < misfit:
        return None
    if len(points) >= 2 * LEAST_RUNS:
        late, _ = _fit(points[len(points) // 2 :], 0)
        if late.slope + 2 * late.error < (line.at(0) - line.at(-1)) / 3:  # it has levelled off
            return None
    scale = math.log if line.compound else float
    spike = max((scale(value) - line.level - line.slope * run for run, value in strays), default=0)
    return line._replace(runs=len(values), spike=max(spike, 0))


_Points = list[tuple[int, float]]


def _fit(points: _Points, supposed: float) -> tuple[Growth, float]:
    """With the sum of its squared residuals."""
    runs, values = zip(*points, strict=True)
    slope, level = linear_regression(runs, values)
    misfit = sum((value - level - slope * run) ** 2 for run, value in points)
    weight, middle = _SUPPOSED_RUNS * bool(supposed), fmean(runs)
    noise = math.sqrt((misfit + weight * supposed**2) / (len(points) - 2 + weight))
    error = noise / math.sqrt(sum((run - middle) ** 2 for run in runs))
    return Growth(level, slope, noise, error, len(points)), misfit


def _without_strays(points: _Points) -> tuple[_Points, _Points]:
    """A month's end or a holiday would hide a trend. Two runs in seven may be such, but not the last."""
    if len(points) < 2 * LEAST_RUNS:
        return points, []
    half = len(points) // 2
    slope = median((b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(points, points[half:], strict=False))
    level = median(value - slope * run for run, value in points)
    off = {point: abs(point[1] - level - slope * point[0]) for point in points}
    far = max(6 * median(off.values()), 3 * _LEAST_NOISE * level)
    strays = [point for point in points[:-1] if off[point] > far]
    if 7 * len(strays) > 2 * len(points):
        return points, []
    return [point for point in points if point not in strays], strays


def _step_misfit(values: Sequence[float]) -> float:
    """Of the best fit by two levels, as after a release that needs more."""
    total, count = sum(values), len(values)
    sums = enumerate(accumulate(values[:-1]), 1)
    explained = max(part**2 / at + (total - part) ** 2 / (count - at) for at, part in sums)
    return sum(value**2 for value in values) - explained
