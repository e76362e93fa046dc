"""An application as the flags or a recording tell of it: predicted, advised or fitted."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.from_run import advice_from
from hmtop.diagnosis.from_settings import diagnose_settings, ranked
from hmtop.diagnosis.validity import Risk
from hmtop.engines.advisor import Advisor, CommandResult
from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.advice.prediction import SparkPrediction, sheet_text
from hmtop.engines.spark.advice.risks import names, risks
from hmtop.engines.spark.evidence import evidence_of
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.keys import SparkSettings
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.engines.spark.sizes import ASSUMED_JAVA, Sizes, sizes_of, stated_heap
from hmtop.events.jvm import Geometry
from hmtop.jvm.layout import ASSUMED_CPUS, ASSUMED_HOST_MEMORY, Host
from hmtop.model.assumptions import Assumptions
from hmtop.model.fitting import NO_COUNTERS, fit_terms, name_pattern
from hmtop.model.observation import Leftover, Observation
from hmtop.model.profile import Profile
from hmtop.model.views import TaskSummary

_WITH_EXECUTION = "It includes any execution memory that Spark did not report."


def _is_local(assumptions: Assumptions) -> bool:
    return assumptions.properties.get(keys.MASTER.name) == "local"


class SparkAdvisor(Advisor):
    def _stated(self, assumptions: Assumptions) -> tuple[SparkSettings, dict[str, Sizes]]:
        options = self.request.options
        settings = SparkSettings(assumptions.properties, {})
        host = Host(
            options["java"] or ASSUMED_JAVA, options["host_memory"] or ASSUMED_HOST_MEMORY, ASSUMED_CPUS
        )
        settings.note("java", host.java, "override" if options["java"] else "assumed")
        heaps = {side: stated_heap(settings, side, host, Geometry(options["gc"])) for side in keys.SIDES}
        sizes = {side: sizes_of(settings, side, heap) for side, heap in heaps.items()}
        if settings.stated(keys.MASTER) == "local":
            sizes[EXECUTOR] = sizes[DRIVER]
        return settings, sizes

    def _risks(self, assumptions: Assumptions) -> list[Risk]:
        return ranked(
            [
                *risks(*self._stated(assumptions)),
                *names(self.request.defined, self.request.configuration.names()),
            ]
        )

    def _evidence(self, side: str, assumptions: Assumptions) -> Evidence:
        """What is not stated has its default."""
        return evidence_of(
            SparkInputs(
                side or EXECUTOR, settings=keys.WHOLE, drives=_is_local(assumptions) or side == DRIVER
            ),
            assumptions,
        )

    def predict(self) -> CommandResult:
        assumptions = self.request.assumptions
        (settings, sizes), found = self._stated(assumptions), self._risks(assumptions)
        advice = advice_from(diagnose_settings(assumptions, keys.KEYS, self._risks, self._evidence))
        findings = tuple(each.finding for each in found)
        sheet = SparkPrediction(
            "spark",
            sizes[EXECUTOR],
            sizes[DRIVER],
            findings,
            settings.inputs,
            advice.changes,
            advice.diagnoses,
        )
        text = sheet_text(sheet, self.request.options.get("show_inputs", False), _is_local(assumptions))
        return CommandResult(sheet, text, any(each.severity == "error" for each in found), advice.diagnoses)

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
