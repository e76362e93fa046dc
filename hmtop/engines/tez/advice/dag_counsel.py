"""A Tez job as the flags or a recording tell of it, predicted or advised."""

import shlex
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hmtop.engines.counsel import Counsel, Printout
from hmtop.engines.tez import keys
from hmtop.engines.tez.advice import cures
from hmtop.engines.tez.advice.conflicts import conflicts, mistakes
from hmtop.engines.tez.advice.outlook import Outlook, TezPrediction, published
from hmtop.engines.tez.advice.prescription import Prescription
from hmtop.engines.tez.footprint import VertexInputs
from hmtop.events.jvm import Geometry
from hmtop.model.change import Advice
from hmtop.model.views import TaskSummary
from hmtop.text import MIB, size, table, wrap

_MAX_NAMES = 2000
_COLUMNS = ("SORT", "SHUFFLE", "UNORDERED OUT", "UNORDERED IN", "LEFT")


class DagCounsel(Counsel):
    _hive = False

    def _stated(self) -> Outlook:
        """Any setting of Hive's makes it Hive's job."""
        request = self.request
        self._hive = any(
            name.startswith("hive.") for name in (*request.configuration.names(), *request.defined)
        )
        inputs = VertexInputs(
            "",
            frontend="Hive" if self._hive else "",
            java=str(request.options.get("java") or ""),
            heap=Geometry(request.options.get("gc")),
            host_memory=request.options.get("host_memory"),
        )
        return Outlook.of(inputs, request.assumptions)

    def predict(self) -> Printout:
        request, outlook = self.request, self._stated()
        names = [*request.defined, *filter(keys.is_own, request.configuration.names())][:_MAX_NAMES]
        wrong = mistakes(keys.KEYS.allowed(request.assumptions.properties), dict.fromkeys(names))
        prediction = published(outlook, conflicts(outlook, wrong))
        text = "\n\n".join(_blocks(prediction, request.options.get("show_inputs", False)))
        return Printout(prediction, text, any(finding.severity == "error" for finding in prediction.findings))

    def advise(self, tasks: Sequence[TaskSummary]) -> Advice:
        workers = [task for task in tasks if isinstance(task.inputs, VertexInputs)]
        flagged = sorted((task for task in workers if task.view.diagnosis), key=_gravity, reverse=True)
        outlook = self._as_run((flagged or workers)[0]) if workers else self._stated()
        draft = Prescription(outlook, self.request.configuration.value)
        if not tasks:
            cures.resolve_conflicts(draft)
        cured = set()
        for task in flagged:
            if task.view.diagnosis and task.view.diagnosis.cause not in cured:
                cured.add(task.view.diagnosis.cause)
                changed = {change.key: change.value for change in draft.changes.values()}
                draft.outlook = self._as_run(task, changed)
                cures.cure(draft, task)
        if workers and not flagged:
            cures.trim(draft, workers)
        view = tasks[0].view if tasks else None
        return Advice(
            view.job_id if view else None,
            view.job_name or None if view else None,
            self.request.assumptions.hadoop,
            tuple(draft.changes.values()),
            tuple(dict.fromkeys(draft.notes)),
            draft.needs_code_change,
            failed=any(task.view.ending in ("failed", "out-of-memory", "killed") for task in tasks),
        )

    def _as_run(self, task: TaskSummary, changed: dict[str, str] | None = None) -> Outlook:
        """A query's own SET lines are in no file, so what its JVM shows outranks --conf."""
        inputs, assumptions = task.inputs, self.request.assumptions
        assert isinstance(inputs, VertexInputs)
        self._hive = inputs.hive
        size_key, options_key = inputs.sizing
        settings = inputs.settings | assumptions.properties
        if inputs.container:
            settings[size_key.name] = str(inputs.container // MIB)
        if inputs.heap.xmx:
            derived = inputs.container and inputs.heap.xmx // MIB - int(
                0.8 * (inputs.container // MIB)
            ) in range(-1, 3)
            explicit = [flag for flag in inputs.flags if not (derived and flag.startswith("-Xmx"))]
            settings[options_key.name] = " ".join(
                explicit if derived or explicit else [f"-Xmx{inputs.heap.xmx // MIB}m"]
            )
        return Outlook.of(replace(inputs, settings=settings), replace(assumptions, properties=changed or {}))

    def spell(self, advice: Advice) -> str:
        if self._hive:
            return "\n".join(f"SET {change.key}={change.value};" for change in advice.changes)
        return " ".join(f"-D{change.key}={shlex.quote(change.value)}" for change in advice.changes)


def _gravity(task: TaskSummary) -> tuple[bool, int]:
    return task.view.ending in ("out-of-memory", "killed"), len(task.view.alerts)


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
