"""What an engine reads from the log of one run, for the fleet."""

import re
import zlib
from collections.abc import Iterable, Sequence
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


def launch_of(jvm: Jvm, inputs: TaskInputs, name: str) -> msgspec.Raw:
    """`name` is the attempt's."""
    jvm = replace(jvm, heap=inputs.heap, container=inputs.container)
    return msgspec.Raw(msgspec.msgpack.encode((jvm, Attempt(0, "", name, inputs.kind, "", inputs.settings))))


def evidence_of(usage: Usage, assumptions: Assumptions) -> Evidence:
    """Its settings and sizes."""
    jvm, attempt = msgspec.msgpack.decode(usage.launch, type=tuple[Jvm, Attempt])
    inputs = registry.engine_of(jvm).ledger(jvm, attempt, True).inputs()
    return registry.evidence_of(jvm, inputs, assumptions)
