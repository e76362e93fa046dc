"""A Tez job as the flags or a recording tell of it, predicted or advised."""

from collections.abc import Iterator

from msgspec.structs import replace

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.from_run import advice_from
from hmtop.diagnosis.from_settings import diagnose_settings, ranked
from hmtop.diagnosis.validity import Risk, doubts
from hmtop.engines.advisor import Advisor, CommandResult
from hmtop.engines.tez import keys
from hmtop.engines.tez.advice.conflicts import conflicts
from hmtop.engines.tez.advice.prediction import DagSettings, TezPrediction, published
from hmtop.engines.tez.evidence import evidence_of
from hmtop.engines.tez.footprint import VertexInputs
from hmtop.events.jvm import Geometry
from hmtop.model.assumptions import Assumptions
from hmtop.text import size, table, wrap

_COLUMNS = ("SORT", "SHUFFLE", "UNORDERED OUT", "UNORDERED IN", "LEFT")


class DagAdvisor(Advisor):
    def predict(self) -> CommandResult:
        """Any setting of Hive's makes it Hive's job."""
        (options, assumptions, _, defined, _), names = self.request, self.request.configuration.names()
        inputs = VertexInputs(
            "",
            frontend="Hive" * any(name.startswith("hive.") for name in (*names, *defined)),
            java=str(options.get("java") or ""),
            heap=Geometry(options.get("gc")),
            host_memory=options.get("host_memory"),
        )

        def risks(stated: Assumptions) -> list[Risk]:
            return ranked(
                [
                    *doubts(keys.KEYS, stated.properties, defined, names),
                    *conflicts(DagSettings.of(inputs, stated)),
                ]
            )

        def evidence(jvm: str, stated: Assumptions) -> Evidence:
            return evidence_of(
                replace(inputs, role="master" if jvm == "master" else "task"), stated, stated=True
            )

        advice, found = (
            advice_from(diagnose_settings(assumptions, keys.KEYS, risks, evidence)),
            risks(assumptions),
        )
        prediction = published(
            DagSettings.of(inputs, assumptions), tuple(each.finding for each in found), advice
        )
        text = "\n\n".join(_blocks(prediction, options.get("show_inputs", False)))
        return CommandResult(
            prediction, text, any(each.severity == "error" for each in found), advice.diagnoses
        )


def _blocks(prediction: TezPrediction, show_inputs: bool) -> Iterator[str]:
    task, master = prediction.task, prediction.master
    yield (
        f"{'Hive task' if prediction.hive else 'Task'}: -Xmx {size(task.xmx)} ({size(task.max_heap)} usable,"
        f" {task.collector}), container {size(task.container)} ({task.container_setting})\n"
        f"Master: -Xmx {size(master.xmx)}, container {size(master.container)}"
    )
    rows = [
        (
            shape.replace("_", " "),
            *(
                size(held or None)
                for held in (
                    each.sort_buffer,
                    each.shuffle_buffer,
                    each.unordered_output,
                    each.unordered_input,
                    each.left,
                )
            ),
        )
        for shape, each in task.vertices.items()
    ]
    yield table(("VERTEX", *_COLUMNS), rows, right=_COLUMNS)
    if show_inputs:
        yield table(
            ("INPUT", "VALUE", "FROM"), [(each.name, each.value, each.origin) for each in task.inputs]
        )
    elif assumed := [
        f"{each.name} {each.value}"
        for each in task.inputs
        if each.origin == "assumed" and "." not in each.name
    ]:
        yield wrap("assumed", f"{', '.join(assumed)}. --inputs lists the rest.")
    yield "\n".join(wrap(each.severity, each.message) for each in prediction.findings) or "No findings."
