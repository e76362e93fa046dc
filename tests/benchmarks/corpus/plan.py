"""Every case with its half, in an order that keeps a corpus balanced if it is cut short."""

from itertools import zip_longest

from tests.benchmarks.corpus import examples, pig, queries
from tests.benchmarks.scorecard.halves import TUNING, deal

_LISTS = (
    examples.HEALTHY,
    examples.FAULTY,
    pig.HEALTHY,
    pig.FAULTY,
    queries.HEALTHY,
    queries.FAULTY,
    examples.LONG,
)
_PAIRS = [
    pair
    for turn in zip_longest(*(zip(cases[::2], cases[1::2], strict=True) for cases in _LISTS))
    for pair in turn
    if pair
]
CASES = {case.name: case for pair in _PAIRS for case in pair}
HALF = {name: half for first, second in _PAIRS for name, half in deal(first.name, second.name).items()}
# hmtop was changed because of these.
HALF |= dict.fromkeys(
    ("note-histogram-8", "hive-collect-set-17", "hive-orc-writers-17", "unbroken-line-21-shenandoah"), TUNING
)
