"""Which of the framework's buffers left a MapReduce or Tez task too little of its heap."""

from hmtop.diagnosis.conclusion import is_users
from hmtop.diagnosis.cures import Set
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.sizer import NEXT_RUN
from hmtop.engines.mapreduce.formulas.buffers import one_spill_mb
from hmtop.engines.mapreduce.keys import RECORD_PERCENT, SPILL_PERCENT
from hmtop.engines.operators.allowances import crowded_with_files, table_size
from hmtop.engines.operators.state import Operators
from hmtop.engines.tez import keys
from hmtop.jvm.arithmetic import round_up
from hmtop.model.diagnosis import Change
from hmtop.model.holdings import Plan
from hmtop.model.readings import Readings
from hmtop.text import MIB


def scale_buffers(seen: Evidence) -> list[Change]:
    off = (seen.settings.value(keys.SCALING) or "").lower() == "false"
    return (
        Set(keys.SCALING, "Tez then scales each task's buffers into its heap.", "true")(seen) if off else []
    )


def plan_of(readings: Readings) -> Plan:
    return readings.last_plan if readings.fatal else readings.plan


def operators_of(readings: Readings) -> Operators:
    return getattr(readings.last_plan.inputs, "operators", Operators())


def in_own_code(readings: Readings) -> bool:
    return "UDFBridge" in readings.frames or any(map(is_users, readings.frames.splitlines()))


def crowding(seen: Evidence, readings: Readings) -> tuple[str, int]:
    """As a cause, with its size. The allocation that fails may be a small one, after a large one."""
    plan, state = plan_of(readings), operators_of(readings)
    if not (prediction := plan.prediction) or seen.engine == "spark":
        return "", 0
    taken = prediction.buffers | {"map-join": state.table_input * state.joins, "shuffle-segments": 0}
    largest, heap = max(taken.items(), key=lambda part: part[1]), prediction.max_heap
    if seen.by_stack in ("sort-buffer", "output-buffer"):
        return largest if largest[1] else (seen.by_stack, 0)
    early = getattr(readings.plan.inputs, "operators", state)
    large = not early.loaded or 2 * (state.table_bytes or 0) >= heap - max(
        prediction.array, readings.plan.array
    )
    if state.joins and (
        plan.phase == "load" or seen.by_stack == "map-join" or (seen.engine != "tez" and large)
    ):
        outweighed = seen.engine == "tez" and prediction.array > max(table_size(state), heap // 2)
        return ("sort-buffer", prediction.array) if outweighed else ("map-join", state.table_input)
    if "wont-fit" in readings.alerts and prediction.array and not crowded_with_files(state, heap):
        return "sort-buffer", prediction.array
    # It may have held no more than it should, and that was too much for its heap.
    room = 0.6 * heap if seen.engine == "tez" else 0.75 * min(heap, prediction.heap.old_max or heap)
    crowded = sum(taken.values()) > room and not (readings.excess or crowded_with_files(state, heap))
    return largest if crowded and not (prediction.guessed and seen.engine == "tez") else ("", 0)


def one_spill(seen: Evidence) -> int:
    """A sort buffer that takes the whole output of any map of the run. 0 where one's counters are unknown."""
    told = [task.inputs.counters for task in seen.tasks if task.inputs and task.inputs.progress in (None, 1)]
    if (
        seen.jvm.name != "map"
        or len(told) < len(seen.tasks)
        or not all("MAP_OUTPUT_BYTES" in each for each in told)
    ):
        return 0
    spill, records = (seen.settings.amount(key) for key in (SPILL_PERCENT, RECORD_PERCENT))
    output, count = (
        max(each.get(name, 0) for each in told) for name in ("MAP_OUTPUT_BYTES", "MAP_OUTPUT_RECORDS")
    )
    needed = one_spill_mb(output, count, spill or 0.8, (records or 0.05) if seen.jvm.legacy else None)
    return round_up(int(NEXT_RUN * needed), 10) * MIB
