"""Whether the application master has room for the job's tasks, and the settings that give it room."""

from collections.abc import Iterator

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.master_heap import HEADROOM, MasterResult
from hmtop.engines.mapreduce.formulas.process import JVM_ITSELF
from hmtop.jvm.arithmetic import round_up
from hmtop.jvm.options import with_heap
from hmtop.model.change import Change
from hmtop.model.finding import Finding
from hmtop.model.settings import Settings
from hmtop.text import MIB, count, size

_STEP = 512 * MIB


def _holds(master: MasterResult) -> str:
    return f"For {count(master.tasks, 'task')} the application master comes to hold {size(master.resident)}"


def master_findings(master: MasterResult | None) -> Iterator[Finding]:
    if master and master.resident * HEADROOM > master.xmx:
        message = (
            f"{_holds(master)}, and its heap is {size(master.xmx)}."
            f" Raise {keys.MASTER_OPTS.name}, or use larger splits."
        )
        yield Finding("master-heap", "error" if master.resident > master.xmx else "warning", message)
    if master and master.xmx > master.container:
        message = (
            f"The application master's heap of {size(master.xmx)} is larger than its container of"
            f" {size(master.container)}. YARN may kill it as the heap fills."
        )
        yield Finding("master-container", "warning", message)


def master_changes(master: MasterResult | None, settings: Settings) -> Iterator[Change]:
    if not master or not any(master_findings(master)):
        return
    heap = master.xmx
    if master.resident * HEADROOM > heap:
        heap, was = round_up(int(master.resident * HEADROOM), _STEP), settings.text(keys.MASTER_OPTS)
        yield Change(keys.MASTER_OPTS.name, with_heap(was or "", heap), was, f"{_holds(master)}.")
    if (needed := round_up(max(heap * 5 // 4, heap + 2 * JVM_ITSELF), _STEP)) > master.container:
        was = str(master.container // MIB)
        yield Change(
            keys.MASTER_MB.name, str(needed // MIB), was, "The container must hold the master's heap."
        )
