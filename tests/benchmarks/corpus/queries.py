"""Hive on MapReduce, with its built-in functions only. Two neighbours in a list are a pair."""

from tests.benchmarks.corpus.case import Case, Fault, memory
from tests.benchmarks.corpus.examples import REDUCES, SORT_MB, compressed

_VISIT = "visitor string, url string, day int, country string, amount bigint, note string"
_ACCOUNT = "visitor string, country string, profile string"
_TYPES = {"day": "int", "country": "string"}


def _table(name, columns, source):
    return (
        f"DROP TABLE IF EXISTS {name}; CREATE TEMPORARY EXTERNAL TABLE {name} ({columns})"
        f" ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION 'file://<{source}>';"
    )


def _hive(name, source, statements, jdk, settings, fault=None):
    return Case(name, "hive", _table("v", _VISIT, source) + statements, jdk, settings, fault)


def _select(query):
    return f"INSERT OVERWRITE DIRECTORY 'file://<out>' SELECT {query}"


def _map_join(accounts, condition=""):
    small = f"(SELECT * FROM a {condition}) s"
    return _table("a", _ACCOUNT, accounts) + _select(
        f"v.url, s.profile FROM v JOIN {small} ON v.visitor = s.visitor"
    )


def _partitioned(kind, column):
    return (
        "DROP TABLE IF EXISTS t;"
        "CREATE TEMPORARY EXTERNAL TABLE t (visitor string, url string, amount bigint, note string)"
        f" PARTITIONED BY ({column} {_TYPES[column]}) STORED AS {kind} LOCATION 'file://<out>';"
        f"INSERT OVERWRITE TABLE t PARTITION ({column}) SELECT visitor, url, amount, note, {column} FROM v"
    )


def _stored(kind):
    return f"INSERT OVERWRITE DIRECTORY 'file://<out>' STORED AS {kind} SELECT * FROM v"


def _collected(function, key):
    return _select(f"{key}, size({function}(note)) FROM v GROUP BY {key}")


_UNSORTED = {
    "hive.optimize.sort.dynamic.partition.threshold": -1,
    "hive.exec.max.dynamic.partitions.pernode": 1000,
}
_ANY_TABLE = {
    "hive.auto.convert.join.noconditionaltask.size": 1 << 30,
    "hive.mapjoin.smalltable.filesize": 1 << 30,
}
_IN_REDUCE = {"hive.map.aggr": "false", REDUCES: 2}
_ROW_BY_ROW = {"hive.vectorized.execution.enabled": "false"}
_TABLE, _HOT, _GROWTH = Fault("map", "setup-data"), Fault("reduce", "hot-key"), Fault("map", "accumulation")
_REDUCE = ("reduce",)
GROUP_BY = _select("visitor, sum(amount), max(day) FROM v GROUP BY visitor")

HEALTHY = [
    _hive("hive-group-8", "visits-2", GROUP_BY, 8, {}),
    _hive(
        "hive-distinct-17",
        "visits-2",
        _select("day, count(DISTINCT url) FROM v GROUP BY day"),
        17,
        memory(512),
    ),
    _hive("hive-orc-11", "wide-2", _stored("ORC"), 11, memory(600)),
    _hive("hive-parquet-8", "wide-2", _stored("PARQUET"), 8, memory(collector="g1")),
    _hive("hive-map-join-17", "visits-2", _map_join("accounts-1"), 17, memory(400, "parallel")),
    _hive(
        "hive-top-8-cms",
        "visits-2",
        _select("url, amount FROM v ORDER BY amount DESC LIMIT 1000"),
        8,
        memory(512, "cms") | compressed("Snappy"),
    ),
    _hive("hive-orc-partitions-8", "visits-2", _partitioned("ORC", "country"), 8, memory(1024) | _UNSORTED),
    _hive(
        "hive-parquet-partitions-17",
        "visits-2",
        _partitioned("PARQUET", "country"),
        17,
        memory(2048) | _UNSORTED,
    ),
    _hive(
        "hive-flushing-group-11",
        "visits-2",
        _select("visitor, max(note) FROM v GROUP BY visitor"),
        11,
        memory(256, "serial") | _ROW_BY_ROW | {SORT_MB: 32},
    ),
    _hive(
        "hive-large-group-8",
        "visits-2",
        _select("url, min(note), count(*) FROM v GROUP BY url"),
        8,
        memory(3072) | _ROW_BY_ROW,
    ),
]

FAULTY = [
    _hive("hive-collect-list-8", "wide-3", _collected("collect_list", "country"), 8, memory(300), _GROWTH),
    _hive(
        "hive-collect-set-17",
        "wide-3",
        _collected("collect_set", "country"),
        17,
        memory(200) | {REDUCES: 1},
        _GROWTH,
    ),
    _hive(
        "hive-orc-writers-17",
        "wide-3",
        _partitioned("ORC", "day"),
        17,
        memory(256, "parallel") | _UNSORTED,
        _GROWTH,
    ),
    _hive(
        "hive-parquet-writers-8",
        "wide-3",
        _partitioned("PARQUET", "day"),
        8,
        memory(256, "g1") | _UNSORTED,
        _GROWTH,
    ),
    _hive(
        "hive-big-table-8",
        "wide-3",
        _map_join("all-accounts-1", "WHERE length(profile) < 470"),
        8,
        memory(200, "g1") | _ANY_TABLE,
        _TABLE,
    ),
    _hive(
        "hive-big-table-11",
        "wide-2",
        _map_join("all-accounts-1", "WHERE length(profile) < 470"),
        11,
        memory(200) | _ANY_TABLE,
        _TABLE,
    ),
    _hive(
        "hive-hot-list-11",
        "skewed-2",
        _collected("collect_list", "visitor"),
        11,
        memory(200, sides=_REDUCE) | _IN_REDUCE,
        _HOT,
    ),
    _hive(
        "hive-hot-list-8",
        "skewed-3",
        _collected("collect_list", "visitor"),
        8,
        memory(300, "cms", sides=_REDUCE) | _IN_REDUCE,
        _HOT,
    ),
    _hive("hive-collect-set-11", "wide-3", _collected("collect_set", "day"), 11, memory(220), _GROWTH),
    _hive("hive-collect-list-17", "wide-3", _collected("collect_list", "day"), 17, memory(240), _GROWTH),
    _hive("hive-orc-writers-11", "wide-3", _partitioned("ORC", "day"), 11, memory(300) | _UNSORTED, _GROWTH),
    _hive("hive-orc-writers-8", "wide-3", _partitioned("ORC", "day"), 8, memory(280) | _UNSORTED, _GROWTH),
]
