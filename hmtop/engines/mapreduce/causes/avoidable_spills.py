from hmtop.diagnosis.cures import Raise
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.rule import Rule
from hmtop.diagnosis.sizer import HEADROOM
from hmtop.engines.bounds import doubt_of
from hmtop.engines.buffers import one_spill
from hmtop.engines.mapreduce import keys
from hmtop.model.diagnosis import Change
from hmtop.text import MIB

_LARGEST = 512 * MIB
"""Past this, one more pass over the output costs less than the memory."""


def _spill_once(seen: Evidence) -> list[Change]:
    """A larger buffer takes heap from the job's own code, so it needs a bound on what that holds."""
    present, wanted = int(seen.settings.amount(keys.SORT_MB) or 0), one_spill(seen)
    held = max(max(task.peaks.heap, HEADROOM * task.peaks.live) for task in seen.tasks)
    fits = held + HEADROOM * (wanted - present) <= (seen.heap or 0)
    if not (fits and present < wanted <= _LARGEST) or doubt_of(seen):
        return []
    return Raise(keys.SORT_MB, "With this it spills once, and needs no merge.", str(wanted // MIB))(seen)


class AvoidableSpills(Rule):
    """A map spills several times, though its heap has room for its whole output.

    Evidence: Its spills and its peak, or its predicted output.
    Cures: Raise `mapreduce.task.io.sort.mb`.
    """

    summary, cures, rank = "Maps spill more often than they need to.", (_spill_once,), 60

    def from_run(self, seen: Evidence) -> str | None:
        spills = max(task.spills for task in seen.tasks)
        return f"The largest map spills {spills} times." if spills > 1 and _spill_once(seen) else None
