"""Pig on MapReduce, with its built-in functions only. Two neighbours in a list are a pair."""

from tests.benchmarks.corpus.case import Case, Fault, memory
from tests.benchmarks.corpus.examples import SORT_MB, compressed

_VISIT = "visitor:chararray, url:chararray, day:int, country:chararray, amount:long, note:chararray"


def _pig(name, steps, jdk, settings, fault=None):
    return Case(name, "pig", f"{steps}\nSTORE r INTO '<out>';\n", jdk, settings, fault)


def _visits(source):
    return f"v = LOAD '<{source}>' AS ({_VISIT});\n"


def _replicated(source, accounts):
    """With no schemas, which would cost a job to cast the table."""
    return f"v = LOAD '<{source}>'; a = LOAD '<{accounts}>'; r = JOIN v BY $0, a BY $0 USING 'replicated';"


def _grouped(key, result, reduces=1):
    return f"g = GROUP v BY {key} PARALLEL {reduces}; r = FOREACH g GENERATE group, {result};"


SUM = _grouped("visitor", "SUM(v.amount)")
_NESTED = (
    "g = GROUP v BY country; r = FOREACH g { o = ORDER v BY amount; t = LIMIT o 3; GENERATE FLATTEN(t); };"
)
_TABLE, _HOT = Fault("map", "setup-data"), Fault("reduce", "hot-key")
_IN_MAP = {"pig.exec.mapPartAgg": "true"}
_REDUCE = ("reduce",)

HEALTHY = [
    _pig("pig-group-17", _visits("visits-3") + SUM, 17, {}),
    _pig(
        "pig-distinct-8",
        _visits("visits-2") + "r = DISTINCT v PARALLEL 2;",
        8,
        memory(512) | compressed("Snappy"),
    ),
    _pig("pig-replicated-11", _replicated("visits-2", "accounts-1"), 11, memory(400)),
    _pig("pig-order-21", _visits("visits-2") + "r = ORDER v BY amount;", 21, memory(1024, "parallel")),
    _pig(
        "pig-spilling-bag-8",
        _visits("skewed-2") + _grouped("visitor", "SIZE(v), MAX(v.day)", 2),
        8,
        memory(400),
    ),
    _pig("pig-top-17-serial", _visits("visits-2") + _NESTED, 17, memory(300, "serial") | {SORT_MB: 64}),
    _pig(
        "pig-in-map-sum-21",
        _visits("visits-2") + _grouped("country", "SUM(v.amount)"),
        21,
        memory(2048) | _IN_MAP,
    ),
    _pig(
        "pig-in-map-count-11",
        _visits("visits-2") + _grouped("day", "COUNT(v)"),
        11,
        memory(collector="parallel") | _IN_MAP,
    ),
]

FAULTY = [
    _pig("pig-big-table-17", _replicated("visits-3", "all-accounts-1"), 17, memory(200), _TABLE),
    _pig("pig-big-table-8", _replicated("visits-3", "all-accounts-1"), 8, memory(400, "cms"), _TABLE),
    _pig(
        "pig-hot-string-21",
        _visits("skewed-2") + _grouped("visitor", "BagToString(v.note)", 2),
        21,
        memory(300, sides=_REDUCE),
        _HOT,
    ),
    _pig(
        "pig-hot-tuple-11",
        _visits("skewed-2") + _grouped("visitor", "BagToTuple(v.note)", 2),
        11,
        memory(200, "parallel", sides=_REDUCE),
        _HOT,
    ),
    _pig(
        "pig-big-table-25", _replicated("visits-2", "all-accounts-1"), 25, memory(300, "shenandoah"), _TABLE
    ),
    _pig("pig-big-table-21", _replicated("visits-2", "all-accounts-1"), 21, memory(300, "parallel"), _TABLE),
]
