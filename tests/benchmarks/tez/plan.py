"""The cases, in pairs of like difficulty. A case's queries share its containers."""

from dataclasses import dataclass, field

from tests.benchmarks.scorecard.halves import deal


@dataclass(frozen=True)
class Case:
    name: str
    script: str
    """HiveQL, or the arguments of one of Tez's examples."""
    settings: dict = field(default_factory=dict)
    fault: str | None = None
    """The cause that it was set up to die of."""
    jdk: int = 8
    example: bool = False


ROOMY = 1280
"""A container that leaves Hive's JVM room beside the heap that Tez derives from it. Smaller ones do not."""


def _hive(options="", container=ROOMY, **more):
    named = {key.replace("__", "-").replace("_", "."): value for key, value in more.items()}
    return {"hive.tez.container.size": container, "hive.tez.java.opts": options, **named}


_ROWS = (
    "(SELECT s.n * 150000 + p.pos AS id FROM seeds s LATERAL VIEW posexplode(split(space(149999), ' ')) p) r"
)
LOAD = Case(
    "load",
    f"""CREATE TABLE sales STORED AS ORC AS SELECT id, pmod(id * 7919, 200003) AS buyer,
        pmod(id * 104729, 50021) AS item, cast(pmod(id * 31, 400) AS int) AS dy,
        pmod(id * 13, 997) / 10 AS price,
        if(pmod(id, 10) < 7, 'north', concat('r', pmod(id, 23))) AS region,
        md5(cast(id AS string)) AS note
        FROM {_ROWS};
    CREATE TABLE items STORED AS ORC AS SELECT id AS item, pmod(id, 40) AS kind, note AS title
        FROM sales WHERE id < 50021""",
    _hive(),
)

_ROW_MODE = {"hive.vectorized.execution.enabled": "false"}
_FETCHED = {"tez.runtime.optimize.local.fetch": "false"}
"""As from other nodes: Tez reads its own node's output from disk."""
_SHUFFLE_JOIN = {"hive.auto.convert.join": "false"}
_ANY_MAP_JOIN = {"hive.auto.convert.join.noconditionaltask.size": 4_000_000_000, "hive.cbo.enable": "false"}
"""The optimiser would widen the rows after the join."""
_UNSORTED = {"hive.optimize.sort.dynamic.partition.threshold": -1}
_UNSCALED = {"tez.task.scale.memory.enabled": "false"}
_G1, _PARALLEL = "-XX:+UseG1GC", "-XX:+UseParallelGC"


def _partitioned(table, columns, key):
    names = ", ".join(f"c{index} string" for index in range(len(columns)))
    return f"""DROP TABLE IF EXISTS {table};
        CREATE TABLE {table} ({names}) PARTITIONED BY (part int) STORED AS ORC;
        INSERT OVERWRITE TABLE {table} PARTITION (part) SELECT {", ".join(columns)}, {key} FROM sales"""


def _wide_join(rows, width):
    """The side that is broadcast is `rows` times `width` bytes."""
    return f"""SELECT count(*), max(length(concat(s.note, w.wide))) FROM sales s LEFT JOIN
        (SELECT id, rpad(note, {width}, note) AS wide FROM sales WHERE id < {rows}) w
        ON s.buyer = w.id"""


_WIDE = [f"sha2(concat(note, '{salt}'), 256)" for salt in range(2)] + [
    f"substr(note, {at})" for at in range(1, 19)
]
_GROUP = """SELECT count(*), sum(t)
    FROM (SELECT {0}, sum(price) AS t, max(note) m FROM sales GROUP BY {0}) g WHERE m > '0' """
_DISTINCT = "SELECT region, count(DISTINCT {0}), count(DISTINCT {1}) FROM sales GROUP BY region"
_JOIN = (
    "SELECT i.kind, sum(s.price), max(i.title) FROM sales s JOIN items i ON s.item = i.item GROUP BY i.kind"
)
_SELF_JOIN = "SELECT count(*), max(concat(a.note, b.note)) FROM sales a JOIN sales b ON a.{0} = b.id"
_WINDOW = """SELECT max(r), min(note)
    FROM (SELECT note, {0} OVER (PARTITION BY {1} ORDER BY price) AS r FROM sales) w"""
_SORT = """SELECT max(length(wide)), max(r)
    FROM (SELECT wide, row_number() OVER (PARTITION BY item ORDER BY wide) r
    FROM (SELECT item, rpad(note, {0}, note) AS wide FROM sales) s) w"""
_COLLECT = "SELECT region, size({0}(rpad(note, {1}, note))) FROM sales GROUP BY region"
_LEAK = "SELECT sum(remember(rpad(note, {0}, note))) FROM {1}"

PAIRS = (
    (
        Case("group-distinct", f"{_GROUP.format('buyer')}; {_DISTINCT.format('buyer', 'item')}", _hive()),
        Case("distinct-group", f"{_DISTINCT.format('note', 'dy')}; {_GROUP.format('item, dy')}", _hive()),
    ),
    (
        Case(
            "map-join-large",
            _wide_join(120000, 700),
            _hive("-Xmx512m") | _ANY_MAP_JOIN | {"tez.runtime.io.sort.mb": 40},
        ),
        Case(
            "map-join-broad",
            _wide_join(60000, 1200),
            _hive("-Xmx564m") | _ANY_MAP_JOIN | {"tez.runtime.io.sort.mb": 48},
        ),
    ),
    (
        Case("join-too-wide", _wide_join(200000, 1500), _hive("-Xmx300m") | _ANY_MAP_JOIN, "map-join"),
        Case("join-too-long", _wide_join(400000, 700), _hive("-Xmx320m") | _ANY_MAP_JOIN, "map-join"),
    ),
    (
        Case(
            "list-by-region",
            _COLLECT.format("collect_list", 900),
            _hive("-Xmx280m", hive_map_aggr="false"),
            "hot-key",
        ),
        Case(
            "set-by-region",
            _COLLECT.format("collect_set", 800),
            _hive("-Xmx300m", hive_map_aggr="false"),
            "hot-key",
        ),
    ),
    (
        Case(
            "daily-partitions",
            _partitioned("daily", _WIDE, "dy"),
            _hive("-Xmx256m") | _UNSORTED,
            "file-writers",
        ),
        Case(
            "item-partitions",
            _partitioned("hashed", _WIDE[2:], "pmod(item, 600)"),
            _hive("-Xmx300m") | _UNSORTED,
            "file-writers",
        ),
    ),
    (
        Case(
            "unscaled-sort",
            _GROUP.format("buyer"),
            _hive("-Xmx410m", tez_runtime_io_sort_mb=330) | _UNSCALED,
            "sort-buffer",
        ),
        Case(
            "unscaled-distinct",
            _DISTINCT.format("buyer", "dy"),
            _hive("-Xmx512m", tez_runtime_io_sort_mb=440) | _UNSCALED,
            "sort-buffer",
        ),
    ),
    (
        Case("function-leaks", _LEAK.format(400, "sales"), _hive("-Xmx320m"), "accumulation"),
        Case("function-hoards", _LEAK.format(500, "sales"), _hive("-Xmx360m"), "accumulation"),
    ),
    (
        Case(
            "shuffle-join-window",
            f"{_SELF_JOIN.format('buyer')}; {_WINDOW.format('rank()', 'dy')}",
            _hive(f"-Xmx512m {_G1}") | _SHUFFLE_JOIN | _FETCHED,
            jdk=17,
        ),
        Case(
            "window-shuffle-join",
            f"{_WINDOW.format('sum(price)', 'item')}; {_SELF_JOIN.format('item')}",
            _hive(f"-Xmx460m {_G1}") | _SHUFFLE_JOIN | _FETCHED,
            jdk=11,
        ),
    ),
    (
        Case(
            "rows-join-partitions",
            f"{_JOIN}; {_GROUP.format('buyer, dy')}; {_partitioned('few', _WIDE[2:6], 'dy % 12')}",
            _hive() | _ROW_MODE | _UNSORTED,
        ),
        Case(
            "rows-partitions-join",
            f"{_partitioned('part20', _WIDE[2:5], 'item % 20')}; {_JOIN}; {_GROUP.format('note')}",
            _hive() | _ROW_MODE | _UNSORTED,
        ),
    ),
    (
        Case(
            "heap-fills-container",
            _SORT.format(400),
            _hive("-Xmx700m -Xms700m -XX:+AlwaysPreTouch", 704),
            "off-heap",
        ),
        Case(
            "heap-exceeds-container",
            _SORT.format(600),
            _hive("-Xmx1100m", 704, tez_runtime_io_sort_mb=620),
            "off-heap",
        ),
    ),
    (
        Case(
            "aggregate-lists",
            _COLLECT.format("collect_list", 1500),
            _hive("-Xmx300m"),
            "hash-aggregation",
        ),
        Case("aggregate-sets", _COLLECT.format("collect_set", 1400), _hive("-Xmx280m"), "hash-aggregation"),
    ),
    (
        Case(
            "row-join-too-wide",
            _wide_join(150000, 1800),
            _hive(f"-Xmx280m {_G1}") | _ANY_MAP_JOIN | _ROW_MODE,
            "map-join",
            11,
        ),
        Case(
            "row-join-too-long",
            _wide_join(300000, 900),
            _hive(f"-Xmx300m {_G1}") | _ANY_MAP_JOIN | _ROW_MODE,
            "map-join",
            17,
        ),
    ),
    (
        Case(
            "greedy-shuffle",
            _SORT.format(700),
            _hive(
                "-Xmx256m",
                tez_runtime_io_sort_mb=32,
                tez_runtime_shuffle_memory_limit_percent=0.95,
                tez_runtime_shuffle_fetch_buffer_percent=1.0,
                tez_runtime_shuffle_merge_percent=0.98,
                hive_exec_reducers_max=1,
            )
            | _UNSCALED
            | _FETCHED,
            "shuffle-segments",
        ),
        Case(
            "eager-shuffle",
            _SORT.format(800),
            _hive(
                "-Xmx300m",
                tez_runtime_io_sort_mb=40,
                tez_runtime_shuffle_memory_limit_percent=0.9,
                tez_runtime_shuffle_merge_percent=0.98,
                hive_exec_reducers_max=1,
            )
            | _UNSCALED
            | _FETCHED,
            "shuffle-segments",
        ),
    ),
    (
        Case(
            "unscaled-sort-g1",
            _SELF_JOIN.format("item"),
            _hive(f"-Xmx410m {_G1}", tez_runtime_io_sort_mb=400) | _UNSCALED | _SHUFFLE_JOIN,
            "sort-buffer",
            17,
        ),
        Case(
            "unscaled-window-g1",
            _WINDOW.format("rank()", "dy"),
            _hive(f"-Xmx460m {_G1}", tez_runtime_io_sort_mb=450) | _UNSCALED,
            "sort-buffer",
            11,
        ),
    ),
    (
        Case(
            "function-leaks-g1",
            _LEAK.format(900, "sales"),
            _hive(f"-Xmx300m {_G1}") | _ROW_MODE,
            "accumulation",
            17,
        ),
        Case(
            "function-hoards-g1",
            _LEAK.format(700, "sales"),
            _hive(f"-Xmx260m {_G1}") | _ROW_MODE,
            "accumulation",
            11,
        ),
    ),
    (
        Case(
            "ordered-word-count",
            "orderedwordcount {text} {out} 2",
            {"tez.task.resource.memory.mb": 1024} | _FETCHED,
            example=True,
        ),
        Case(
            "word-count",
            "wordcount {text} {out} 3",
            {"tez.task.resource.memory.mb": 1024, "tez.runtime.io.sort.mb": 300} | _FETCHED,
            example=True,
        ),
    ),
    (
        Case(
            "hash-join",
            "hashjoin {text} {keys} 2 {out}",
            {"tez.task.resource.memory.mb": 1024} | _FETCHED,
            example=True,
        ),
        Case(
            "broadcast-join",
            "hashjoin {text} {keys} 2 {out} doBroadcast",
            {"tez.task.resource.memory.mb": 1024} | _FETCHED,
            example=True,
        ),
    ),
    (
        Case("wide-sort", _SORT.format(300), _hive("-Xmx512m", tez_runtime_io_sort_mb=256) | _FETCHED),
        Case("broad-sort", _SORT.format(350), _hive("-Xmx564m", tez_runtime_io_sort_mb=280) | _FETCHED),
    ),
)
CASES = {case.name: case for pair in PAIRS for case in pair}


def cases_of(half):
    return [case for pair in PAIRS for case in pair if deal(*(each.name for each in pair))[case.name] == half]
