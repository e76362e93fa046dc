"""The application master, which the paper leaves out. It keeps a record of every task until the job ends."""

from msgspec import Struct

from hmtop.engines.mapreduce import keys
from hmtop.jvm.flags import geometry_of
from hmtop.model.settings import Settings
from hmtop.text import GIB, KIB, MIB

BASELINE = 24 * MIB
PER_TASK = 17 * KIB
"""Of a finished task with one attempt, mostly its counters. `make master-heap` measures it."""


class MasterResult(Struct, frozen=True):
    tasks: int
    xmx: int
    container: int
    resident: int
    """When the last task has finished."""


def predict_master(settings: Settings, tasks: int) -> MasterResult:
    xmx = geometry_of((settings.text(keys.MASTER_OPTS) or "").split()).xmx or GIB
    return MasterResult(tasks, xmx, settings.integer(keys.MASTER_MB) * MIB, BASELINE + tasks * PER_TASK)
