"""The blocks in one JVM's MemoryStore, by its log."""

from typing import NamedTuple

from hmtop.events.jvm import LogFact

_MAX_BLOCKS = 50_000
"""Past this, blocks count by their sum, and stay in it."""
_ROUNDING = 0.05
"""A size such as `2.1 GiB` is this far out."""


class Block(NamedTuple):
    size: int
    serialized: bool


class Blocks:
    def __init__(self) -> None:
        self.capacity: int | None = None
        """On and off the heap together. None: the log's start was not seen, so blocks may be missing."""
        self.cached = self.serialized = self.broadcast = 0
        self.peak = 0
        self.largest_broadcast = 0
        self.turned_away = 0
        """Blocks that were refused or evicted."""
        self._rdds: dict[str, Block] = {}
        self._broadcasts: dict[str, int] = {}

    def fact(self, fact: LogFact) -> None:
        values, name = fact.values, fact.text
        match fact.code:
            case "store_opened":
                self.capacity = values.get("bytes")
            case "block_stored":
                self._store(name, Block(values.get("bytes", 0), "serialized" in values))
                self._reconcile(values.get("free", 0))
                self.peak = max(self.peak, self.cached + self.broadcast)
            case "block_evicted" | "block_refused":
                self.turned_away += name.startswith("rdd_")
                self._drop(name)
            case "rdd_removed":
                for each in [each for each in self._rdds if each.startswith(f"rdd_{values.get('rdd')}_")]:
                    self._drop(each)
            case "store_cleared":
                for each in (*self._rdds, *self._broadcasts):
                    self._drop(each)

    def _store(self, name: str, block: Block) -> None:
        self._drop(name)
        if name.startswith("rdd_"):
            self.cached += block.size
            self.serialized += block.size * block.serialized
            if len(self._rdds) < _MAX_BLOCKS:
                self._rdds[name] = block
        elif name.startswith("broadcast_"):
            self.broadcast += block.size
            self.largest_broadcast = max(self.largest_broadcast, block.size)
            self._broadcasts[name] = block.size
            if len(self._broadcasts) > _MAX_BLOCKS:
                self._drop(next(iter(self._broadcasts)))

    def _drop(self, name: str) -> None:
        self.broadcast -= self._broadcasts.pop(name, 0)
        if block := self._rdds.pop(name, None):
            self.cached -= block.size
            self.serialized -= block.size * block.serialized

    def _reconcile(self, free: int) -> None:
        """Broadcasts are removed in silence, but what is free says how much can still be there."""
        if self.capacity:
            most = self.capacity - free + _ROUNDING * self.capacity
            while len(self._broadcasts) > 1 and self.cached + self.broadcast > most:
                self._drop(next(iter(self._broadcasts)))
