"""Memory that Hive and Pig may use by their own settings. A task need not use any of it."""

from collections.abc import Iterable
from typing import Literal

from hmtop.jvm.arithmetic import share_of
from hmtop.model.key import Keys
from hmtop.model.settings import Settings

OPERATOR_KEYS = Keys()
HIVE_AGGREGATE = OPERATOR_KEYS.add("hive.map.aggr", "bool", "true")
HIVE_HASH_PERCENT = OPERATOR_KEYS.add("hive.map.aggr.hash.percentmemory", "float", "0.5", low=0, high=1)
HIVE_JOIN = OPERATOR_KEYS.add("hive.auto.convert.join", "bool", "true")
HIVE_JOIN_BYTES = OPERATOR_KEYS.add("hive.auto.convert.join.noconditionaltask.size", "int", "10000000", low=0)
HIVE_TABLE_BYTES = OPERATOR_KEYS.add(
    "hive.mapjoin.smalltable.filesize", "int", "25000000", "hive.smalltable.filesize", low=0
)
HIVE_INFLATION = OPERATOR_KEYS.add("hive.hash.table.inflation.factor", "float", "2.0", low=0)
PIG_BAG_PERCENT = OPERATOR_KEYS.add("pig.cachedbag.memusage", "float", "0.2", low=0, high=1)
PIG_AGGREGATE = OPERATOR_KEYS.add("pig.exec.mapPartAgg", "bool", "false")

Frontend = Literal["Hive", "Pig"]
_PACKAGES: dict[str, Frontend] = {"org.apache.hadoop.hive.": "Hive", "org.apache.pig.": "Pig"}


def frontend_of(classes: Iterable[str]) -> Frontend | None:
    return next(
        (name for each in classes for start, name in _PACKAGES.items() if each.startswith(start)), None
    )


def hive_allowances(settings: Settings, max_heap: int, aggregates: bool) -> dict[str, int]:
    allowed = {}
    if settings.switch(HIVE_JOIN):
        on_disk = max(settings.integer(HIVE_JOIN_BYTES), settings.integer(HIVE_TABLE_BYTES))
        allowed["Hive map-join tables"] = int(on_disk * settings.number(HIVE_INFLATION))
    if settings.switch(HIVE_AGGREGATE) and aggregates:
        allowed["Hive aggregation"] = share_of(max_heap, settings.number(HIVE_HASH_PERCENT))
    return allowed


def pig_allowances(settings: Settings, max_heap: int, groups: bool) -> dict[str, int]:
    """One share of the heap serves all bags and partial aggregation."""
    if groups or settings.switch(PIG_AGGREGATE):
        return {"Pig bags": share_of(max_heap, settings.number(PIG_BAG_PERCENT))}
    return {}
