"""The size of a join's tables, which no log gives. Once loaded they are what they are, and grow no more.

Pig on MapReduce logs no end to a table's load. The table counts as whole once the task puts out records, or
once four collections in a row leave the same amount.
"""

from msgspec.structs import replace

from hmtop.engines.operators.state import Operators

_LEVEL = 0.005
"""A load keeps much of what it allocates, so each collection leaves more than this share more."""
_LEVEL_READINGS = 4
_WORTH_A_PREDICTION = 0.9


class TableGauge:
    def __init__(self) -> None:
        self._last = self._level = 0
        self._was_whole = False

    def read(self, state: Operators, unexplained: int) -> Operators:
        """`unexplained`: what a collection left, beyond the baseline and what the engine is sure to hold."""
        whole, self._was_whole = self._was_whole, state.loaded
        if not state.loaded:
            return state.whole() if self._levelled(state, unexplained) else state
        if not whole:
            return state  # this collection may have come just before the line that said so
        if state.table_bytes is None or unexplained < _WORTH_A_PREDICTION * state.table_bytes:
            return replace(state, table_bytes=max(unexplained, 0))
        return state

    def _levelled(self, state: Operators, unexplained: int) -> bool:
        """Pig on MapReduce logs no end to its load, and nor did Hive before 1.0."""
        under_way = state.blocking or (state.pig_started and not state.loading)
        level = under_way and abs(unexplained - self._last) <= _LEVEL * abs(self._last)
        self._last, self._level = unexplained, self._level + 1 if level else 0
        return self._level >= _LEVEL_READINGS
