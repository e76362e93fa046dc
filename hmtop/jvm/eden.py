"""How far garbage fills eden, given how much is allocated. The paper assumes that none is ever collected.

- Parallel: Starts at its share of `-Xms`, and doubles at every second collection. Later it takes half of the
  survivors' room. An array that fits eden may be promoted twice by racing threads.
- Serial, CMS: Keeps its first size until Old outgrows its share of `-Xms`.
- G1: 5% of `-Xms` for four collections, then up to 60% of the committed heap. Where user objects are
  promoted, that heap grows twice by 40% of the rest.
- ZGC, Shenandoah: All of the heap that is free.

The default `-Xms` is 1/64 of the host's memory, so the same job peaks higher on a larger node. G1 and
Parallel also resize by their pause times, which no input tells.
"""

from hmtop.jvm.layout import Heap

G1_CAUTIOUS_COLLECTIONS = 4
"""G1 keeps the young generation at its least until it has timed a few collections."""
G1_RESERVE = 0.05
"""Of a heap that cannot grow, what G1 leaves free at the least for survivors."""
G1_GROWTH, G1_GROWTH_STEPS = 0.4, 2
"""When pauses are long, G1 commits up to this share of the rest of the heap. Copying makes them long."""
SETTLED = 20
"""Collections after which eden has long reached its full size."""


class Eden:
    """Follows one task from its start. Sizes are those of a JVM that is short of time, not of memory."""

    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self.collections = 0
        self.fill = 0
        self._committed = heap.xms

    def promote_user_objects(self) -> None:
        committed = self._heap.xms
        for _ in range(G1_GROWTH_STEPS):
            committed += min(committed, int(G1_GROWTH * (self._heap.xmx - committed)))
        self._committed = committed

    def allocate(self, amount: int, occupied: int) -> int:
        """The fullest that eden gets. `occupied` is the rest of the heap."""
        fullest, left = 0, self.fill + amount
        while left >= (capacity := self.capacity(occupied)):
            if self.collections == SETTLED:
                left = capacity  # too many rounds to tell where the last one stops
                break
            fullest, left = max(fullest, capacity), left - capacity
            self.collections += 1
        self.fill = left
        return max(fullest, left)

    def may_allocate(self, amount: int, occupied: int) -> int:
        """The fullest that eden gets if `amount` may not come, so that no collection can be counted on."""
        self.fill = min(self.fill + amount, self.capacity(occupied) - 1)
        return self.fill

    def capacity(self, occupied: int) -> int:
        heap = self._heap
        if heap.collector == "g1":
            return self._g1_young(occupied)
        if not heap.fixed_generations:
            return max(heap.max_heap - occupied, heap.region)
        first = heap.eden_initial
        if heap.collector == "parallel":
            # Eden doubles, but only at every second collection, when the empty survivor lies next to it.
            # In time the survivors shrink, and eden takes about half of their room.
            most = heap.eden_max if self.collections < 4 else (heap.eden_max + heap.new_max) // 2
            return max(min(first << self.collections // 2, most), 1)
        # Serial and CMS resize only at a full collection, which comes once Old has outgrown its start.
        return max(first if occupied < heap.xms * heap.old_max // heap.xmx else heap.eden_max, 1)

    def _g1_young(self, occupied: int) -> int:
        heap = self._heap
        if self.collections < G1_CAUTIOUS_COLLECTIONS:
            return max(heap.eden_initial, heap.region)
        # G1 commits more heap when a small young generation makes it collect too often.
        share = heap.new_max / heap.xmx
        committed = min(max(self._committed, occupied / max(1 - share, 0.1)), heap.xmx)
        free = committed - occupied - (G1_RESERVE * heap.xmx if committed == heap.xmx else 0)
        return int(max(min(share * committed, free), heap.eden_initial, heap.region))
