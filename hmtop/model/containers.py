"""The container that YARN grants, and the limits that it enforces."""

from hmtop.jvm.arithmetic import float32, round_up
from hmtop.model.key import Keys
from hmtop.model.settings import Settings
from hmtop.text import MIB

CROWDED = 0.85
"""A heap above this share of its container leaves too little for the JVM itself."""

YARN_KEYS = Keys()
MINIMUM_MB = YARN_KEYS.add(
    "yarn.scheduler.minimum-allocation-mb", "int", "1024", low=0, unit=MIB, scope="site"
)
MAXIMUM_MB = YARN_KEYS.add(
    "yarn.scheduler.maximum-allocation-mb", "int", "8192", low=1, unit=MIB, scope="site"
)
INCREMENT_MB = YARN_KEYS.add(
    "yarn.resource-types.memory-mb.increment-allocation",
    *("int", "1024", "yarn.scheduler.increment-allocation-mb"),
    low=1,
)
SCHEDULER = YARN_KEYS.add("yarn.resourcemanager.scheduler.class", "name")
VIRTUAL_RATIO = YARN_KEYS.add("yarn.nodemanager.vmem-pmem-ratio", "float", "2.1", low=0.99, scope="site")
VIRTUAL_CHECK = YARN_KEYS.add("yarn.nodemanager.vmem-check-enabled", "bool", "true", scope="site")
PHYSICAL_CHECK = YARN_KEYS.add("yarn.nodemanager.pmem-check-enabled", "bool", "true")
ENFORCED = YARN_KEYS.add("yarn.nodemanager.resource.memory.enforced", "bool")
ELASTIC = YARN_KEYS.add("yarn.nodemanager.elastic-memory-control.enabled", "bool", "false")


def increment_mb(settings: Settings) -> int:
    """The Fair Scheduler has a setting for it. The Capacity Scheduler steps by its minimum."""
    scheduler = settings.stated(SCHEDULER)
    fair = "Fair" in scheduler if scheduler else settings.stated(INCREMENT_MB)
    return max(settings.integer(INCREMENT_MB if fair else MINIMUM_MB), 1)


def granted_mb(settings: Settings, request_mb: int) -> int:
    return round_up(max(request_mb, settings.integer(MINIMUM_MB)), increment_mb(settings))


def polls_memory(settings: Settings) -> bool:
    """With `enforced`, later 3.x releases leave both limits to cgroups and check neither themselves."""
    return not settings.switch(ENFORCED) or settings.switch(ELASTIC)


def virtual_limit(settings: Settings, container: int | None) -> int | None:
    if container is None or not settings.switch(VIRTUAL_CHECK) or not polls_memory(settings):
        return None
    return int(container * float32(settings.number(VIRTUAL_RATIO)))
