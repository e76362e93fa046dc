from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_DIRECT, more_room
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.engines.spark import counters
from hmtop.engines.spark.cures import counted
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import size


def _more(seen: Evidence) -> list[Change]:
    return MORE_DIRECT(seen) if seen.failure == "direct" else more_room(seen)


class DirectBuffers(Rule):
    """Direct buffers or native code outgrew their limit, or the room beside the heap.

    Evidence: `Direct buffer memory`, or memory that grows outside the heap.
    Cures: Release the buffers, or raise `MaxDirectMemorySize` and the overhead.
    """

    summary = (
        "Direct buffers, which lie outside the heap, reached their limit. By default it is the heap's size."
    )
    cures, advice, outside, general, rank = (_more, less_work), "Release the buffers.", True, True, 80
    frames = (
        Frame(r"(?!)", words=r"direct (?:buffer )?memory", shortages=("direct",)),
    )  # any frame says more

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        if seen.failure not in ("physical", "virtual"):
            return self.summary if seen.failure == "direct" else None
        limit, direct = readings.plan.container or 0, counted(seen, counters.PEAK_DIRECT)
        beside, held = (
            limit - (readings.plan.max_heap or 0),
            readings.last.rss - readings.committed - readings.children,
        )
        if readings.grows_outside or (readings.last.rss > 0 and held > 1.2 * beside):
            return (
                f"Direct buffers or native code hold at least {size(max(held, 0))} of the {size(limit)}"
                f" container."
            )
        return (
            f"Direct buffers held {size(direct)} of the {size(limit)} container."
            if direct > beside / 2 > 0
            else None
        )
