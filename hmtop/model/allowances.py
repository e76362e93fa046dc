"""Memory that Hive and Pig may use by their own settings. A task need not use any of it."""

from typing import Literal

from hmtop.model import keys
from hmtop.model.arithmetic import share_of
from hmtop.model.context import Context

Engine = Literal["Hive", "Pig"]
_PACKAGES: dict[str, Engine] = {"org.apache.hadoop.hive.": "Hive", "org.apache.pig.": "Pig"}


def engine(context: Context) -> Engine | None:
    for key in (keys.MAPPER, keys.OLD_MAPPER, keys.REDUCER, keys.OLD_REDUCER):
        for package, name in _PACKAGES.items():
            if (context.settings.stated(key) or "").startswith(package):
                return name
    return None


def allowances(context: Context) -> dict[str, int]:
    """For the task's map() or reduce()."""
    name = engine(context)
    if name is None:
        return {}
    context.settings.note("engine", name, "derived")
    return _hive(context) if name == "Hive" else _pig(context)


def _hive(context: Context) -> dict[str, int]:
    settings, allowed = context.settings, {}
    if context.task.kind == "reduce":
        return {}  # its joins and groups stream, and no setting gives them a size in bytes
    if settings.switch(keys.HIVE_JOIN):
        on_disk = max(settings.integer(keys.HIVE_JOIN_BYTES), settings.integer(keys.HIVE_TABLE_BYTES))
        allowed["Hive map-join tables"] = int(on_disk * settings.number(keys.HIVE_INFLATION))
    if settings.switch(keys.HIVE_AGGREGATE) and settings.integer(keys.REDUCES) != 0:
        allowed["Hive aggregation"] = share_of(context.heap.max_heap, settings.number(keys.HIVE_HASH_PERCENT))
    return allowed


def _pig(context: Context) -> dict[str, int]:
    """One share of the heap serves all bags and map-side aggregation. A map has them only to aggregate."""
    settings = context.settings
    if context.task.kind == "map" and not (
        settings.stated(keys.COMBINER) or settings.switch(keys.PIG_AGGREGATE)
    ):
        return {}
    return {"Pig bags": share_of(context.heap.max_heap, settings.number(keys.PIG_BAG_PERCENT))}
