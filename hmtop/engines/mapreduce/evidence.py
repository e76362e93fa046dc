"""A task's kind, settings and sizes, for its diagnosis."""

from hmtop.diagnosis.evidence import Evidence, PresentSettings
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import settle
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.jvms import TASKS
from hmtop.model.assumptions import Assumptions


def evidence_of(inputs: AttemptInputs, assumptions: Assumptions, stated: bool = False) -> Evidence:
    """`stated`: what its settings leave out has its default."""
    context = settle(inputs, assumptions)
    settings, kind = context.settings, inputs.kind
    settings.whole |= stated
    jvm = TASKS[kind][inputs.role if inputs.role != "task" else "slot" if context.hadoop == 1 else "task"]
    if inputs.role == "task" and settings.integer(keys.RESOURCE[kind]):
        jvm = jvm._replace(container=keys.RESOURCE[kind])
    present = PresentSettings.of(settings, keys.KEYS, assumptions.given)
    sized = [settings.whole or bool(key and present.amount(key)) for key in (jvm.heap, jvm.container)]
    heap = max(inputs.heap.xmx or 0, context.heap.xmx * (sized[0] or (sized[1] and context.hadoop > 2)))
    container = max(inputs.container or 0, (context.container or 0) * sized[1])
    return Evidence("mapreduce", jvm, present, heap=heap or None, container=container or None, inputs=inputs)
