"""One contender of a run at one moment: what every part of the tab draws."""

from bisect import bisect_right
from dataclasses import dataclass

from hmtop.events.bench import BenchSample
from hmtop.text import GIB
from hmtop.vmstream.bench.results import BenchRun, Contender
from hmtop.vmstream.sorting import KEY_SIZE

_RATE_SAMPLES = 3
"""The sort reports whole buckets, so one interval's rate would flicker."""


@dataclass(frozen=True)
class ContenderView:
    run: BenchRun
    entry: Contender
    slowed: float | None = None
    """In slow motion, the share of the trial that has been shown."""

    @property
    def sorting(self) -> bool:
        return self.run.plan.benchmark == "sort"

    @property
    def running(self) -> bool:
        return self.run.current is self.entry

    @property
    def at_rest(self) -> bool:
        """The trial has its result, and is not being watched again."""
        return bool(self.entry.results) and not self.running and self.slowed is None

    @property
    def samples(self) -> list[BenchSample]:
        samples = self.entry.samples
        if self.slowed is None or not samples:
            return samples
        shown = bisect_right(samples, self.slowed * samples[-1].elapsed, key=lambda sample: sample.elapsed)
        return samples[: max(1, shown)]

    @property
    def mapped(self) -> BenchSample:
        """The sample that the map shows. A finished sort is one even bar, so at rest it is an earlier one."""
        if not self.at_rest:
            return self.samples[-1]
        wanted = self.run.plan.size * 0.6
        return min(self.samples, key=lambda sample: abs((sample.read or 0) - wanted))

    @property
    def unit(self) -> str:
        return "M keys/s" if self.sorting else "GiB/s"

    def in_units(self, nbytes: float, seconds: float) -> float:
        return nbytes / (KEY_SIZE * 1e6 if self.sorting else GIB) / seconds if seconds > 0 else 0

    def rate(self, index: int) -> float | None:
        """The mean of reading and writing, up to a sample. A peer's sort tells nothing until it ends."""
        now, before = self.entry.samples[index], self.entry.samples[max(0, index - _RATE_SAMPLES)]
        if now.read is None:
            return None
        return self.in_units(max(0, work_done(now) - work_done(before)), now.elapsed - before.elapsed)


def work_done(sample: BenchSample) -> float:
    """Everything is written once and read once, and each counts half."""
    return ((sample.read or 0) + (sample.written or 0)) / 2
