"""An executor's or a driver's kind, settings and sizes, for its diagnosis."""

from hmtop.diagnosis.evidence import Evidence, PresentSettings
from hmtop.diagnosis.sizer import FIXED_OLD
from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.expected import SparkInputs, settle
from hmtop.engines.spark.jvms import DRIVER, EXECUTOR, LOCAL, TEMPLATE
from hmtop.model.assumptions import Assumptions
from hmtop.model.readings import ProjectedNeed
from hmtop.text import size


def evidence_of(inputs: SparkInputs, assumptions: Assumptions) -> Evidence:
    settings, _, sizes = settle(inputs, assumptions)
    present = PresentSettings.of(settings, keys.KEYS, assumptions.given)
    if not settings.stated(keys.VERSION):  # only an event log shows what the code sets for its queries
        present.complete = [name for name in keys.KEYS if name in present.complete and ".sql." not in name]
    jvm = DRIVER if inputs.kind == "driver" else LOCAL if inputs.drives else EXECUTOR
    adaptive = settings.switch(keys.ADAPTIVE) if settings.stated(keys.ADAPTIVE) else settings.since(3, 2)
    idle = () if adaptive and settings.switch(keys.COALESCING) else (keys.SHUFFLE_PARTITIONS.overridden_by,)
    present.values = {
        name: value for name, value in present.values.items() if keys.KEYS.get(name) not in idle
    }
    contained = settings.contained and not (
        inputs.drives and settings.whole and settings.text(keys.DEPLOY_MODE) == "client"
    )
    jvm = jvm._replace(
        overhead=jvm.overhead if contained else None, options=jvm.options[: 1 + settings.since(3, 0)]
    )
    heap = max(
        inputs.heap.xmx or 0, sizes.xmx * (settings.whole or bool(jvm.heap and settings.stated(jvm.heap)))
    )
    seen = Evidence("spark", jvm, present, TEMPLATE, heap or None, inputs.container, inputs=inputs)
    if jvm.overhead and (settings.whole or settings.stated(jvm.overhead)):
        seen.overhead, seen.container = sizes.overhead, sizes.container if heap else None
    sent, whole = (inputs.counters.get(name, 0) for name in (counters.RESULTS, counters.ALL_RESULTS))
    if whole > sent > heap / 8:  # those that came filled Old
        seen.at_end = ProjectedNeed(int(heap / FIXED_OLD * whole / sent))
    if not inputs.drives and (profile := settings.integer(keys.PROFILE)):
        advice = (
            f"Its heap of {size(seen.heap)} comes from resource profile {profile}, and no setting changes"
            f" that."
            " Change its ExecutorResourceRequests in the code."
        )
        seen.jvm = jvm._replace(heap=None, overhead=None, advice=advice)
    return seen
