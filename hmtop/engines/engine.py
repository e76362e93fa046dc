"""The five questions that an engine answers. Each default is what is true of any JVM."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from hmtop.engines.follower import Follower
from hmtop.engines.ledger import Ledger
from hmtop.errors import HmtopError
from hmtop.events.contents import HeapSnapshot
from hmtop.events.jvm import Attempt, Role
from hmtop.formats.tasklog.parser import LogReader
from hmtop.jvm.command import JavaCommand
from hmtop.model.assumptions import Assumptions
from hmtop.model.key import Key, Keys
from hmtop.model.prediction import TaskPrediction

if TYPE_CHECKING:
    from hmtop.diagnosis.evidence import Evidence
    from hmtop.engines.advisor import Advisor, Flag, Request
    from hmtop.engines.master import Master
    from hmtop.engines.remote import Remote
    from hmtop.engines.runs import LoggedRun
    from hmtop.engines.saved import SavedAttempt, SavedJvm
    from hmtop.events import Event
    from hmtop.formats.jobxml import Configuration
    from hmtop.inputs.source import Source
    from hmtop.model.finding import Finding
    from hmtop.model.parts import ClassRow, Part, SnapshotContext
    from hmtop.system.procfs import Process
    from hmtop.system.yarn.client import Client
    from hmtop.system.yarn.service import Yarn


class Label(NamedTuple):
    name: str
    job_id: str | None = None
    executor: str | None = None


class Wording(NamedTuple):
    """What an engine's users call the things that every engine has."""

    row: str = "JVM"
    """What one verdict is about. To Spark's users a task is a thread inside an executor."""
    dataflow: str = "POOLS"
    """The heading over a prediction's `dataflow`."""
    user_objects: str = "user objects"


HADOOP_WORDING = Wording("task", "DATAFLOW", "rObj")


class Engine:
    """Every command loads every engine, so a method imports what only it needs."""

    name = ""
    looked_for = ""
    """Its JVMs, in words, for a screen with none."""
    wording = Wording()
    phases: ClassVar[dict[str, str]] = {}
    """Their labels, in order."""
    keys = Keys()
    counter_labels: ClassVar[dict[str, str]] = {}
    kinds: tuple[str, ...] = ()
    spilling: tuple[str, ...] = ()
    """The kinds of task that count their spills."""

    # 1. Is this JVM, log or file mine?

    log_reader: type[LogReader] = LogReader
    relays: tuple[str, ...] = ()
    """Loggers that repeat the stack traces of tasks which ran in other JVMs."""
    launchers: tuple[str, ...] = ()
    """Main classes that only build the command line of another JVM."""
    folder_pattern = ""
    """An ID that, in a path, sets one JVM's files apart. A container's always does."""

    def role_of(self, command: JavaCommand, threads: Iterable[str]) -> Role | None:
        """Asked again as an unclaimed JVM's threads change. /proc shows 15 bytes of a name."""
        return None

    def follow(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> Follower:
        return Follower(command, process, env)

    def accounts(self, saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
        """Of the JVMs that are its own."""
        return []

    def read_recording(self, files: Sequence[Source], warn: Callable[[str], None]) -> Iterable[Event] | None:
        """Of the files in a format of its own, which it marks as `recording`. None: there are none."""
        return None

    def log_name(self, file: Source) -> str | None:
        """What the files of one run share, if this is named like one of its own. It opens none."""
        return None

    def read_runs(self, files: Sequence[Source], warn: Callable[[str], None]) -> Iterable[LoggedRun]:
        """For the fleet, of the files in a format of its own."""
        return ()

    def remote(self, address: str, client: Client, awaited: bool, once: bool) -> Remote:
        """What runs at a web address. Raises unless it answers or is `awaited`. `once`: ends when it does."""
        raise NotImplementedError

    def master(self, yarn: Yarn) -> Master | None:
        return None

    # 2. Which job and task is it?

    def label(self, attempt: Attempt) -> Label:
        return Label(attempt.attempt, attempt.job_id or None)

    def kind_of(self, attempt: str) -> str | None:
        return None

    # 3. What does the framework hold now?

    ledger: type[Ledger] = Ledger
    telltale_classes: tuple[str, ...] = ()
    """They are tiny, but a snapshot keeps their rows."""

    def claim(self, snapshot: HeapSnapshot, known: SnapshotContext) -> tuple[list[ClassRow], list[Part]]:
        """The arrays of a histogram that are the framework's, and the parts that they make."""
        return [], []

    def circumstances(self, classes: Iterable[str], assumptions: Assumptions) -> SnapshotContext | None:
        """Of a saved histogram, if these classes are those of one of its tasks."""
        return None

    # 4. What should it hold?

    def parse_conf(self, data: bytes, name: str) -> Mapping[str, str] | None:
        """A --conf file in a format of its own."""
        return None

    def settings(self, configuration: Configuration) -> dict[str, str]:
        return configuration.resolve(self.keys).settings()

    def predict(self, inputs: Any, assumptions: Assumptions) -> TaskPrediction:
        """`inputs` are what its ledger gave. Never raises."""
        raise NotImplementedError

    def dataflow_text(self, name: str, value: int) -> str:
        return f"{value:,}"

    def risks(self, inputs: Any, assumptions: Assumptions) -> Iterable[Finding]:
        return ()

    def short_name(self, name: str, narrow: bool) -> str:
        """Of a setting or an object, for a column."""
        return name

    def knobs(self, inputs: Any) -> dict[str, Key]:
        """The inputs that people most want to try, with the key that sets each: `-Xmx`, `container`, keys."""
        return {}

    def remarks(self, inputs: Any) -> Iterable[Finding]:
        """What is worth knowing of a task, though it raises no alert."""
        return ()

    # 5. Which settings size it? Its causes and its kinds of JVM are files: see `diagnosis.catalogue`.

    def evidence(self, inputs: Any, assumptions: Assumptions) -> Evidence | None:
        """None: its settings are unknown."""
        return None

    def claims(self, configuration: Configuration) -> bool:
        """Whether --conf and -D describe a job of its own, where --engine does not say."""
        return False

    def flags(self) -> Sequence[Flag]:
        """Its own, of `predict`, `advise` and `fit`."""
        return ()

    def advisor(self, request: Request) -> Advisor:
        raise HmtopError(self.name, "this engine has no advice", "`hmtop check` gives each JVM's verdict")
