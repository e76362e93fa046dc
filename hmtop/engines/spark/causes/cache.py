from hmtop.diagnosis.conclusion import is_users
from hmtop.diagnosis.cures import back_to_default, less_work, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rewrite, Rule
from hmtop.engines.spark import keys, rewrites
from hmtop.engines.spark.cures import more_partitions
from hmtop.engines.spark.growth import flagged_inputs, leaked
from hmtop.model.readings import Readings

_EVICT_SOONER = back_to_default(keys.FRACTION, "Spark then evicts blocks sooner.")
_USUAL_BATCHES = back_to_default(
    keys.CACHED_BATCH, "A batch of a table is built whole before Spark counts it.", r"execution\.columnar"
)


class Cache(Rule):
    """Cached blocks, whose size Spark only estimates, filled the heap. A cache that merely does not fit is
    healthy.

    Evidence: A stack that caches a partition, or a full heap that is mostly blocks.
    Cures: Unpersist, persist with `DISK_ONLY`, raise the heap, or use more partitions.
    """

    summary, rank = "The heap ran out while a partition was being cached.", 60
    cures, advice = (
        (together(MORE_HEAP, _EVICT_SOONER, _USUAL_BATCHES), more_partitions, less_work),
        "Or persist with DISK_ONLY.",
    )
    operators = ("cache",)
    frames = (Frame(r"MemoryStore\.(?:putIterator|unroll)|execution\.columnar\.|ValuesHolder"),)

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        inputs, heap = flagged_inputs(readings), readings.plan.max_heap or 0
        cached = self.in_stack(readings) or (inputs.cached or 0) > 0.65 * heap
        sentence = f"The {seen.heap_words} filled with blocks that were being cached."
        # A batch that is being built is not yet counted, so it looks like the user's.
        building = "execution.columnar." in readings.frames and not any(map(is_users, seen.frames))
        explained = not readings.excess or (building and seen.by_stack == self.name and not leaked(readings))
        return sentence if cached and inputs.kind != "driver" and explained else None

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        """One partition that does not fit is for the settings to cure."""
        cached = flagged_inputs(seen.readings).cached if seen.readings else 0
        return rewrites.UNPERSIST if (cached or 0) > (seen.heap or 0) / 3 > 0 else None
