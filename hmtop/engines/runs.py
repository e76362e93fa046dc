"""What an engine reads from the log of one run, for the fleet."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from hmtop.diagnosis.evidence import Evidence
from hmtop.engines import registry
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Jvm
from hmtop.model.assumptions import Assumptions
from hmtop.model.inputs import TaskInputs
from hmtop.model.runs import Run, Usage

_MAX_NAMES = 200


class LoggedRun(NamedTuple):
    run: Run
    events: Sequence[Event] = ()
    """Where there are any, the run's JVMs and failures are still to be taken from them."""


def plan_of(names: Iterable[str]) -> frozenset[int]:
    """Numbers in them are dates and IDs."""
    plain = {re.sub(r"[\da-f-]{8,}|\d+", "", name) for name in names if name}
    return frozenset(sorted(zlib.crc32(name.encode(errors="replace")) for name in plain)[:_MAX_NAMES])


def launch_of(jvm: Jvm, inputs: TaskInputs, name: str) -> bytes:
    """`name` is the attempt's. Runs with the same settings give the same bytes."""
    jvm = replace(
        jvm, t=0, jvm="", host="", pid=None, started=0, heap=inputs.heap, container=inputs.container
    )
    attempt = Attempt(0, "", name * name.isalpha(), inputs.kind, "", inputs.settings)
    return zlib.compress(msgspec.msgpack.encode((jvm, attempt)), 1)


def evidence_of(usage: Usage, assumptions: Assumptions | None = None) -> Evidence:
    """Its settings and sizes. It may be shared, so it must not be changed."""
    if assumptions and assumptions != Assumptions():
        return registry.evidence_of(*_unpacked(usage.launch), assumptions)
    return _as_run(usage.launch)


@lru_cache(1024)
def _as_run(launch: bytes) -> Evidence:
    return registry.evidence_of(*_unpacked(launch), Assumptions())


def _unpacked(launch: bytes) -> tuple[Jvm, TaskInputs | None]:
    jvm, attempt = msgspec.msgpack.decode(zlib.decompress(launch), type=tuple[Jvm, Attempt])
    return jvm, registry.engine_of(jvm).ledger(jvm, attempt, True).inputs()
