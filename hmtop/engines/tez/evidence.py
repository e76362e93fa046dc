"""A task's kind, settings and sizes, for its diagnosis."""

from hmtop.diagnosis.evidence import Evidence, PresentSettings
from hmtop.engines.operators.jvms import SET
from hmtop.engines.tez import keys
from hmtop.engines.tez.footprint import VertexInputs, settle
from hmtop.engines.tez.jvms import HIVE_TASK, MASTER, TASK
from hmtop.model.assumptions import Assumptions
from hmtop.model.key import WHOLE
from hmtop.redaction import REDACTED


def evidence_of(inputs: VertexInputs, assumptions: Assumptions, stated: bool = False) -> Evidence:
    """A query's own SET lines are in no file, so what its JVM shows outranks the settings, unless they are
    all that is `stated` of it."""
    around = settle(inputs, assumptions)
    settings, launch = around.settings, around.launch
    settings.whole = stated or bool(inputs.settings)
    present = PresentSettings.of(settings, keys.KEYS, assumptions.given)
    governing = {key: keys.governing(settings, key, inputs.hive) for key in keys.BORROWED}
    borrowed = {key.name: present.value(used) for key, used in governing.items() if key is not used}
    jvm = MASTER if inputs.role == "master" else HIVE_TASK if inputs.hive else TASK
    if jvm.heap and launch.options_key is not jvm.heap:  # the options of the mapper must then be carried over
        borrowed[jvm.heap.name] = present.options(launch.options_key)
    # Options that its query set show only as heap flags. A heap that Tez chose gives away its container.
    own = {flag for flag in inputs.flags if not (inputs.container and flag.startswith("-Xmx"))} - set(
        launch.flags
    )
    if own and jvm.heap and jvm.heap.name not in assumptions.given:
        borrowed |= {jvm.heap.name: " ".join(inputs.flags), jvm.heap.name + WHOLE: REDACTED}
    present.values = {**present.values, **{name: value for name, value in borrowed.items() if value}}
    heap = around.xmx if stated else inputs.heap.xmx or inputs.max_heap
    container = around.container if stated else inputs.container
    seen = Evidence("tez", jvm, present, heap=heap, container=container, inputs=inputs)
    seen.template = SET if inputs.hive else seen.template
    return seen
