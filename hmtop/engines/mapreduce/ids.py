"""What names a task: its main class, its threads and its attempt's ID."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.events.jvm import Role
from hmtop.jvm.command import JavaCommand

ATTEMPT = r"attempt_(?:local)?\d{0,20}_\d{1,10}_[mr]_\d{1,10}_\d{1,10}"
_PARTS = re.compile(r"attempt_(\w{0,40}_\d{1,10})_(([mr])_\d{1,10})_(\d{1,10})")
CHILD_1X = "org.apache.hadoop.mapred.Child"
ROLES: dict[str, Role] = {
    "org.apache.hadoop.mapred.YarnChild": "task",
    CHILD_1X: "task",
    "org.apache.hadoop.mapreduce.v2.app.MRAppMaster": "master",
}


class AttemptId(NamedTuple):
    job: str
    task: str
    kind: Kind
    short: str
    """`m_000003_0`."""


def parse_attempt(text: str) -> AttemptId | None:
    if not (match := _PARTS.fullmatch(text)):
        return None
    job, task, letter, retry = match.groups()
    return AttemptId(
        f"job_{job}", f"task_{job}_{task}", "map" if letter == "m" else "reduce", f"{task}_{retry}"
    )


def kind_of(text: str) -> Kind | None:
    return named.kind if (named := parse_attempt(text)) else None


def job_of(text: str) -> str:
    return named.job if (named := parse_attempt(text)) else ""


def attempt_in(command: JavaCommand) -> str:
    """A reused 1.x JVM names only its first."""
    return (
        next(filter(parse_attempt, command.arguments), "") if ROLES.get(command.main_class) == "task" else ""
    )


_PREFIXES: dict[str, str] = {
    "SpillThread": "spill",
    "LocalJobRunner": "local_map",
    "localfetcher#": "local_reduce",
    "uber-SubtaskRun": "uber",
    "fetcher#": "shuffle",
    "EventFetcher fo": "shuffle",
    "InMemoryMerger": "shuffle",
    "MapOutputCopier": "shuffle",
    "Thread for merg": "shuffle",
}
_ANY_PREFIX = tuple(_PREFIXES)


def thread_roles(names: Iterable[str]) -> tuple[str, ...]:
    telling = [name for name in names if name.startswith(_ANY_PREFIX)]
    return tuple(
        sorted({role for prefix, role in _PREFIXES.items() for name in telling if name.startswith(prefix)})
    )
