"""What a task of the scorecard does with its memory."""

from msgspec import Struct
from msgspec.structs import replace


class Role(Struct, frozen=True):
    name: str
    cause: str | None = None
    """The diagnosis that it deserves. None for a healthy task."""
    totals: dict[str, float] = {}
    """MiB over the whole of its input, for the knobs that take a ratio."""
    knobs: dict[str, float] = {}
    seconds: float = 30
    late: bool = False
    """The sampler first sees it halfway through."""

    def tidy(self):
        """With only the garbage that fills its window by the first checkpoint."""
        return replace(self, totals={**self.totals, "garbage": 20 * self.knobs.get("window.mb", 0)})


_BUSY = {"garbage": 1500}

PLAIN = Role("plain", totals=_BUSY)
QUIET = Role("quiet", seconds=20)
CHURN = Role("churn", totals={"garbage": 2000}, knobs={"window.mb": 8})
LATE = Role("late", totals=_BUSY, knobs={"window.mb": 4}, seconds=40, late=True)
CALLS_GC = Role("calls-gc", totals=_BUSY, knobs={"window.mb": 8, "gc.mb": 1})
MERGED = Role("merged-segments", totals={"garbage": 500}, seconds=20)

LEAK = Role("leak", "accumulation", {**_BUSY, "leak": 150})
SLOW_LEAK = Role("slow-leak", "accumulation", {"garbage": 3000, "leak": 75}, seconds=50)
COMBINER_LEAK = Role("combiner-leak", "accumulation", {**_BUSY, "combine.leak": 120}, seconds=40)
DICTIONARY = Role("dictionary", "setup-data", _BUSY, {"dictionary.mb": 110})
DICTIONARY_LEAK = Role("dictionary-leak", "accumulation", {**_BUSY, "leak": 100}, {"dictionary.mb": 60})
OVERSIZED_SETUP = Role("oversized-setup", "setup-data", knobs={"dictionary.mb": 1000})
CHILD = Role("child-process", "off-heap", {"garbage": 300, "child": 1100}, seconds=70)
DIRECT = Role("direct-buffers", "off-heap", {"garbage": 300, "direct": 1100}, seconds=70)
HOT_KEY = Role("hot-key", "hot-key", {"garbage": 1000}, seconds=35)
BIG_BUFFER = Role("big-sort-buffer", "sort-buffer")
BIG_SHUFFLE = Role("big-shuffle", "shuffle-segments")


def fatal_leak(heap_mb):
    return Role("fatal-leak", "accumulation", {**_BUSY, "leak": heap_mb}, seconds=50)
