"""A run's events folded into what the command prints and the Sort tab draws."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import asdict

from hmtop.events.bench import (
    BenchEnd,
    BenchPlan,
    BenchResult,
    BenchSample,
    BenchStart,
    BenchTrial,
    SortEvent,
)
from hmtop.text import GIB, KIB, MIB, size
from hmtop.vmstream.bench.plans import is_ours, title_of
from hmtop.vmstream.sorting import KEY_SIZE


@dataclass
class Contender:
    """A contender: the samples of its latest trial, and the results of all."""

    name: str
    predicted_peak: int | None = None
    samples: list[BenchSample] = field(default_factory=list)
    results: list[BenchResult] = field(default_factory=list)

    @property
    def median(self) -> BenchResult:
        """The round of median time, or the slower of the middle two."""
        return sorted(self.results, key=lambda result: result.seconds)[len(self.results) // 2]

    @property
    def peak(self) -> int:
        return max(result.peak for result in self.results)

    @property
    def verified(self) -> bool:
        return all(result.verified for result in self.results)


class BenchRun:
    def __init__(self, start: BenchStart) -> None:
        self.start, self.plan = start, start.plan
        self.entries = {name: Contender(name) for name in start.plan.contenders}
        self.current: Contender | None = None
        """The contender whose turn it is."""
        self.end: BenchEnd | None = None

    def feed(self, event: SortEvent) -> None:
        match event:
            case BenchTrial() if event.contender in self.entries:
                self.current = self.entries[event.contender]
                self.current.predicted_peak, self.current.samples = event.predicted_peak, []
            case BenchSample() if self.current:
                self.current.samples.append(event)
            case BenchResult() if event.contender in self.entries:
                self.entries[event.contender].results.append(event)
                self.current = None
            case BenchEnd():
                self.end, self.current = event, None

    @property
    def finished(self) -> list[Contender]:
        return [entry for entry in self.entries.values() if entry.results]

    @property
    def baseline(self) -> Contender | None:
        """The sort is compared with its fastest peer, and a stream with the first: the ordinary way."""
        peers = [entry for entry in self.finished if not is_ours(entry.name)]
        if self.plan.benchmark == "sort":
            peers.sort(key=lambda entry: entry.median.seconds)
        return next(iter(peers), None)

    def speedup(self, entry: Contender) -> float | None:
        return _ratio(self.baseline.median.seconds, entry.median.seconds) if self.baseline else None

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: value or None for name, value in asdict(self.plan).items() if name != "contenders"},
            "machine": self.start.machine,
            "baseline": self.baseline.name if self.baseline else None,
            "results": [self._entry_as_json(entry) for entry in self.finished],
        }

    def _entry_as_json(self, entry: Contender) -> dict[str, Any]:
        return {
            **{name: value for name, value in asdict(entry.median).items() if name not in ("t", "run")},
            "verified": entry.verified,
            "peak": entry.peak,
            "predicted_peak": entry.predicted_peak,
            "speedup": self.speedup(entry),
            "round_seconds": [result.seconds for result in entry.results],
        }


def fold(events: Iterable[SortEvent]) -> BenchRun | None:
    """None if the run's start is missing, as in a recording that began during it."""
    run = None
    for event in events:
        if isinstance(event, BenchStart):
            run = BenchRun(event)
        elif run:
            run.feed(event)
    return run


def describe(plan: BenchPlan) -> str:
    if plan.benchmark == "sort":
        name = "argsort" if plan.argsort else "sort"
        return f"{name}: {size(plan.size)}, {plan.size // KEY_SIZE:,} {plan.distribution} keys"
    cache = f", {plan.cache} page cache" if plan.cache else ""
    pool = f"{plan.block_count} blocks of {size(plan.block_size)}"
    return f"{plan.benchmark}: {size(plan.size)} through {pool}{cache}"


def _ratio(amount: float | None, whole: float | None) -> float | None:
    return amount / whole if amount is not None and whole else None


def _shown(value: float | None, pattern: str) -> str:
    return "-" if value is None else pattern.format(value)


def _exact(nbytes: int | None) -> str:
    """Finer than `size`, since a pool and its prediction differ by a few pages."""
    return _shown(_ratio(nbytes, MIB), "{:,.2f}M" if (nbytes or 0) < 100 * KIB * KIB else "{:,.0f}M")


class Figure(NamedTuple):
    heading: str
    cell: Callable[[BenchRun, Contender], str]
    benchmarks: str = "sort stream io"
    optional: bool = False
    """A narrow screen leaves it out."""


def _rate(run: BenchRun, seconds: float | None) -> str:
    return _shown(_ratio(run.plan.size / GIB, seconds), "{:.2f}")


def _faults(_: BenchRun, entry: Contender) -> str:
    return f"{entry.median.page_faults + (entry.median.block_faults or 0):,}"


def _contender(_: BenchRun, entry: Contender) -> str:
    kernel = entry.median.kernel if entry.results else None
    return title_of(entry.name) + (f", {kernel}" if kernel else "")


_COLUMNS = (
    Figure("CONTENDER", _contender),
    Figure(
        "WRITE ms",
        lambda _, entry: _shown(_ratio(entry.median.write_seconds, 1e-3), "{:,.0f}"),
        "stream",
        True,
    ),
    Figure(
        "READ ms", lambda _, entry: _shown(_ratio(entry.median.read_seconds, 1e-3), "{:,.0f}"), "stream", True
    ),
    Figure("TIME ms", lambda _, entry: f"{entry.median.seconds * 1e3:,.0f}", "sort stream"),
    Figure(
        "M KEYS/s",
        lambda run, entry: _shown(_ratio(run.plan.size / KEY_SIZE / 1e6, entry.median.seconds), "{:,.1f}"),
        "sort",
    ),
    Figure("WRITE G/s", lambda run, entry: _rate(run, entry.median.write_seconds), "io"),
    Figure("READ G/s", lambda run, entry: _rate(run, entry.median.read_seconds), "io"),
    Figure("SPEED", lambda run, entry: _shown(run.speedup(entry), "{:.2f}×")),
    Figure("PEAK", lambda _, entry: _exact(entry.peak)),
    Figure("PEAK/n", lambda run, entry: f"{entry.peak / run.plan.size:.3f}", "sort"),
    Figure("PREDICTED", lambda _, entry: _exact(entry.predicted_peak), optional=True),
    Figure("FAULTS", _faults, "stream"),
    Figure("FAULTS", _faults, "sort io", True),
    Figure(
        "MAPPING",
        lambda _, entry: _shown(_ratio(entry.median.mapping_seconds, entry.median.seconds), "{:.1%}"),
        "stream",
    ),
    Figure("CACHED", lambda _, entry: _shown(entry.median.cached, "{:.0%}"), "io"),
    Figure("RESULT", lambda _, entry: "verified" if entry.verified else "WRONG"),
)


def columns_of(plan: BenchPlan) -> list[Figure]:
    """The first names the contender and the last is its verdict. Only the first can do without a result."""
    known = plan.benchmark if plan.benchmark in ("sort", "io") else "stream"
    return [column for column in _COLUMNS if known in column.benchmarks.split()]
