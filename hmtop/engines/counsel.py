"""What `predict`, `advise` and `fit` ask of an engine."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hmtop.formats.jobxml import Configuration
from hmtop.model.assumptions import Assumptions
from hmtop.model.change import Advice
from hmtop.model.observation import Observation
from hmtop.model.profile import Profile
from hmtop.model.views import TaskSummary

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


class Printout(NamedTuple):
    record: object
    """For --json."""
    text: str
    failed: bool = False


class Counsel:
    def __init__(self, request: Request) -> None:
        self.request = request

    def job_id(self) -> str:
        """Of the job that the request names, if it does."""
        return ""

    def predict(self) -> Printout:
        raise NotImplementedError

    def advise(self, tasks: Sequence[TaskSummary]) -> Advice:
        """`tasks` are one job's. With none, it goes by the request alone."""
        raise NotImplementedError

    def survey(self) -> Printout | None:
        """Where the request names many jobs, their ranking."""
        return None

    def spell(self, advice: Advice) -> str:
        """The changes, as this engine's user types them."""
        return " ".join(f"-D{change.key}={shlex.quote(change.value)}" for change in advice.changes)

    def observe(self, task: TaskSummary) -> Observation | None:
        """None for a task that never reached its own code."""
        return None

    def fit(self, observations: Sequence[Observation]) -> tuple[Profile, Mapping[str, str]]:
        """With a remark on any of the profile's methods."""
        raise NotImplementedError
