"""What `predict`, `advise` and `fit` ask of an engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec.structs import replace

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.from_run import advice_from, diagnose_run
from hmtop.engines import registry
from hmtop.formats.jobxml import Configuration
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Advice, Diagnosis
from hmtop.model.observation import Observation
from hmtop.model.profile import Profile
from hmtop.model.views import FAILED, TaskSummary

if TYPE_CHECKING:
    from hmtop.system.yarn.service import Yarn


class Flag(NamedTuple):
    name: str
    type: Literal["file", "files", "size", "count", "ratio"]
    help: str
    low: float = 0
    high: float = 1e6
    commands: tuple[str, ...] = ("predict", "advise")


class Request(NamedTuple):
    options: Mapping[str, Any]
    """The command's flags, the engine's own among them."""
    assumptions: Assumptions
    configuration: Configuration
    """--conf and -D, whole. It may hold secrets."""
    defined: Mapping[str, str]
    yarn: Callable[[], Yarn]


class CommandResult(NamedTuple):
    record: object
    """For --json."""
    text: str
    failed: bool = False
    diagnoses: Sequence[Diagnosis] = ()


def advise_run(tasks: Sequence[TaskSummary], assumptions: Assumptions) -> Advice:
    """`tasks` are one job's."""

    def evidence_of(task: TaskSummary) -> Evidence:
        assert task.jvm
        return registry.evidence_of(task.jvm, task.inputs, assumptions)

    notes = [each.message for task in tasks for each in task.findings if each.severity != "info"]
    failed = any(task.view.ending in FAILED or task.run_ended.get("failed") for task in tasks)
    advice, view = advice_from(diagnose_run(tasks, evidence_of), notes, failed), tasks[0].view
    return replace(advice, job_id=view.job_id, job_name=view.job_name or None, hadoop=assumptions.hadoop)


class Advisor:
    def __init__(self, request: Request) -> None:
        self.request = request

    def job_id(self) -> str:
        """Of the job that the request names, if it does."""
        return ""

    def predict(self) -> CommandResult:
        raise NotImplementedError

    def advise(self, tasks: Sequence[TaskSummary]) -> Advice:
        """`tasks` are one job's. With none, it goes by the request alone."""
        return advise_run(tasks, self.request.assumptions) if tasks else advice_from(self.predict().diagnoses)

    def survey(self) -> CommandResult | None:
        """Where the request names many jobs, their ranking."""
        return None

    def observe(self, task: TaskSummary) -> Observation | None:
        """None for a task that never reached its own code."""
        return None

    def fit(self, observations: Sequence[Observation]) -> tuple[Profile, Mapping[str, str]]:
        """With a remark on any of the profile's methods."""
        raise NotImplementedError
