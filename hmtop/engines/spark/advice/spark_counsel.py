"""An application as the flags or a recording tell of it: predicted, advised or fitted."""

import shlex
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hmtop.engines.counsel import Counsel, Printout
from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.advice.cures import cure
from hmtop.engines.spark.advice.pitfalls import Pitfall, name_findings, pitfalls
from hmtop.engines.spark.advice.proposal import Proposal
from hmtop.engines.spark.advice.remarks import losses
from hmtop.engines.spark.advice.sheet import Sheet, sheet_text
from hmtop.engines.spark.advice.shrinking import shrink
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.keys import SparkSettings
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.engines.spark.sizes import ASSUMED_JAVA, Sizes, sizes_of, stated_heap
from hmtop.events.jvm import Geometry
from hmtop.jvm.layout import ASSUMED_CPUS, ASSUMED_HOST_MEMORY, Host
from hmtop.model.change import Advice, Change
from hmtop.model.finding import SEVERITIES
from hmtop.model.fitting import NO_COUNTERS, fit_terms, name_pattern
from hmtop.model.observation import Leftover, Observation
from hmtop.model.profile import Profile
from hmtop.model.views import TaskSummary
from hmtop.text import warn

Seen = tuple[TaskSummary, SparkInputs]
_WITH_EXECUTION = "It includes any execution memory that Spark did not report."


class SparkCounsel(Counsel):
    def _stated(self) -> tuple[SparkSettings, dict[str, Sizes], list[Pitfall]]:
        options, properties = self.request.options, self.request.assumptions.properties
        settings = SparkSettings(properties, {})
        host = Host(
            options["java"] or ASSUMED_JAVA, options["host_memory"] or ASSUMED_HOST_MEMORY, ASSUMED_CPUS
        )
        settings.note("java", host.java, "override" if options["java"] else "assumed")
        heaps = {side: stated_heap(settings, side, host, Geometry(options["gc"])) for side in keys.SIDES}
        sizes = {side: sizes_of(settings, side, heap) for side, heap in heaps.items()}
        if settings.stated(keys.MASTER) == "local":
            sizes[EXECUTOR] = sizes[DRIVER]
        names = name_findings([*self.request.configuration.names(), *self.request.defined])
        found = [*pitfalls(SparkSettings(properties, {}), sizes), *map(Pitfall, names)]
        return settings, sizes, sorted(found, key=lambda each: SEVERITIES.index(each.finding.severity))

    def predict(self) -> Printout:
        settings, sizes, found = self._stated()
        sheet = Sheet(
            "spark", sizes[EXECUTOR], sizes[DRIVER], tuple(each.finding for each in found), settings.inputs
        )
        failed = any(finding.severity == "error" for finding in sheet.findings)
        return Printout(sheet, sheet_text(sheet, self.request.options["show_inputs"]), failed)

    def advise(self, tasks: Sequence[TaskSummary]) -> Advice:
        seen = [(task, task.inputs) for task in tasks if isinstance(task.inputs, SparkInputs)]
        if not seen:
            return self._from_settings()
        for finding in name_findings(self.request.defined):
            warn(finding.message)
        proposals = self._proposals(seen)
        changes = {
            name: change
            for proposal in reversed(proposals)
            for name, change in reversed(proposal.changes.items())
        }
        notes = [*(note for proposal in proposals for note in proposal.notes), *_unexplained(seen)]
        view = seen[0][0].view
        needs_code = any(proposal.needs_code_change for proposal in proposals)
        return Advice(
            view.job_id,
            view.job_name,
            None,
            tuple(changes.values())[::-1],
            tuple(dict.fromkeys(notes)),
            needs_code,
            failed=any(task.view.ending in ("out-of-memory", "killed", "failed") for task, _ in seen),
        )

    def _from_settings(self) -> Advice:
        settings, _, found = self._stated()
        changes = {
            key.name: Change(key.name, value, settings.stated(key), finding.message)
            for finding, key, value in reversed(found)
            if key and value
        }
        notes = tuple(finding.message for finding, key, value in found if not (key and value))
        return Advice(None, None, None, tuple(changes.values())[::-1], notes)

    def _proposals(self, seen: Sequence[Seen]) -> list[Proposal]:
        """One for each side and cause, the commonest first. With no failure, one that shrinks."""
        assumptions, broadcast = self.request.assumptions, max(inputs.largest_broadcast for _, inputs in seen)
        failures: dict[tuple[bool, str], list[Seen]] = {}
        for task, inputs in seen:
            if task.view.diagnosis:
                failures.setdefault((inputs.drives, task.view.diagnosis.cause), []).append((task, inputs))
        proposals = []
        for _, alike in sorted(
            failures.items(), key=lambda item: (item[0][1] == "user-objects", -len(item[1]))
        ):
            task, inputs = max(alike, key=lambda each: each[0].max_rss or 0)
            proposals.append(Proposal(inputs, assumptions, broadcast))
            cure(proposals[-1], task)
        executors = [(task, inputs) for task, inputs in seen if inputs.kind == EXECUTOR]
        if executors and not failures and not _unexplained(seen):
            proposals.append(Proposal(max(executors, key=lambda each: each[1].heap.xmx or 0)[1], assumptions))
            shrink(proposals[-1], executors)
        return proposals

    def spell(self, advice: Advice) -> str:
        return " ".join(f"--conf {shlex.quote(f'{change.key}={change.value}')}" for change in advice.changes)

    def observe(self, task: TaskSummary) -> Observation | None:
        inputs, phase = task.inputs, next((each for each in task.phases if each.after_gc), None)
        if not (isinstance(inputs, SparkInputs) and task.prediction and phase):
            return None
        told = inputs.counters
        sparks = task.prediction.baseline + max(inputs.peak_storage, told.get(counters.PEAK_STORAGE, 0))
        sparks += told.get(counters.PEAK_EXECUTION, 0)
        if inputs.spills:
            sparks = task.prediction.baseline + task.prediction.dataflow["unified"]
        readings = tuple(
            Leftover(allocated, max(after - sparks, 0), full) for allocated, after, full in phase.after_gc
        )
        least, most = (max((bound or 0) - sparks, 0) for bound in (phase.live_low, phase.live_high))
        return Observation(task.view.attempt or "", inputs, phase.allocated, readings, least, most)

    def fit(self, observations: Sequence[Observation]) -> tuple[Profile, Mapping[str, str]]:
        methods = {}
        for kind in sorted({seen.inputs.kind for seen in observations}):
            terms = fit_terms([seen for seen in observations if seen.inputs.kind == kind])
            notes = tuple(note for note in terms.fit.notes if note != NO_COUNTERS)
            methods[kind] = replace(terms, fit=replace(terms.fit, notes=notes))
        remarks = {EXECUTOR: _WITH_EXECUTION} if EXECUTOR in methods and methods[EXECUTOR].robj_fixed else {}
        return Profile(name_pattern([seen.inputs.job_name for seen in observations]), {}, methods), remarks


def _unexplained(seen: Sequence[Seen]) -> list[str]:
    return [finding.message for _, inputs in seen for finding in losses(inputs)]
