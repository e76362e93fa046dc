"""The applications, what each was set up to do, and the half that it is in. All were fixed before any ran."""

from typing import NamedTuple

from hmtop.demo.spark.submit import SKIP_VERIFYING


class Application(NamedTuple):
    name: str
    program: str
    """One of adapters/spark's, or a Python file with its arguments."""
    settings: dict
    cause: str | None = None
    """The fault that was put in. Only the JVMs that die of it are faulty."""


class Batch(NamedTuple):
    """Applications that share a driver."""

    name: str
    half: str
    spark: str
    java: int
    applications: list
    yarn: bool = False
    settings: dict = {}


def app(name, program, memory, executors=2, cores=1, gc="", ui=False, cause=None, conf=None, **knobs):
    settings = {
        "spark.app.name": name,
        "spark.executor.memory": f"{memory}m",
        "spark.executor.cores": cores,
        "spark.executor.instances": executors,
        "spark.cores.max": executors * cores,
        "spark.executor.extraJavaOptions": f"{SKIP_VERIFYING} {gc and f'-XX:+Use{gc}GC'}".strip(),
        "spark.ui.enabled": str(ui).lower(),
        "spark.sql.shuffle.partitions": 4,
        "spark.default.parallelism": knobs.pop("partitions", 16),
        **{f"spark.demo.{key}": value for key, value in ({"width": 1000} | knobs).items()},
    }
    return Application(name, program, settings | (conf or {}), cause)


def faulty(name, program, memory, cause, **rest):
    return app(name, program, memory, **{"executors": 1} | rest, cause=cause)


_MERGE_JOIN = {"spark.sql.autoBroadcastJoinThreshold": -1}
_JOIN = "SELECT name, sum(amount), max(shout(note)) FROM orders JOIN customers USING (customer) GROUP BY name"
_WINDOW = "SELECT note, rank() OVER (PARTITION BY customer ORDER BY amount) FROM orders"
_CACHED = "CACHE TABLE orders;SELECT amount, count(shout(note)) FROM orders GROUP BY amount"
_HOT_LIST = "SELECT size(sort_array(collect_list(note))) FROM orders GROUP BY if(id % 20 = 0, customer, -1)"
_REMEMBER = "SELECT id FROM orders WHERE remember(repeat(note, 3))"
_OFF_HEAP = {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "200m"}
_OVERHEAD = {"spark.executor.memoryOverhead": "384m"}

BATCHES = [
    Batch("4-a", "tuning", "4", 17, [
        app("cache-overflows", "cache", 768, mb=800, ui=True),
        faulty("leak", "leak", 768, "accumulation", mb=1000, seconds=50, partitions=40, ui=True),
        app("reduce-spills", "reduce", 600, mb=500),
        faulty("hot-key", "group", 512, "skew", mb=640, hot=90),
        app("sql-join-window", "sql", 640, rows=700_000, query=f"{_JOIN};{_WINDOW}", conf=_MERGE_JOIN, ui=True),
        faulty("six-cores", "buffer", 640, "too-many-cores", cores=6, mb=1500, partitions=12, seconds=200),
        faulty("broadcast", "lookup", 512, "broadcast", table=520),
    ], settings={"spark.driver.memory": "2g"}),
    Batch("35-b", "held-out", "3.5", 11, [
        app("sort-spills", "sort", 640, mb=600, ui=True),
        faulty("leak-parallel", "leak", 1024, "accumulation", mb=1200, seconds=60, partitions=30, gc="Parallel"),
        app("cache-serialized", "cache", 1024, mb=1000, level="MEMORY_AND_DISK_SER", gc="Parallel", passes=2),
        faulty("hot-key-35", "group", 600, "skew", mb=720, hot=95, reducers=6, gc="Parallel", ui=True),
        app("lookup", "lookup", 1024, table=200, mb=400, cores=2),
        faulty("eight-cores", "buffer", 1024, "too-many-cores", cores=8, mb=2800, partitions=16, seconds=400),
        app("sql-cache", "sql", 600, rows=900_000, query=_CACHED),
        faulty("broadcast-35", "lookup", 600, "broadcast", table=600, gc="Parallel"),
    ], settings={"spark.driver.memory": "2g"}),
    Batch("35-a", "tuning", "3.5", 8, [
        app("cache-dropped", "cache", 1024, mb=350, unpersist=1, rest=4, passes=2),
        faulty("leak-over-cache", "leak", 1024, "accumulation", cached=300, mb=600, seconds=45, partitions=30),
        app("group", "group", 512, mb=400, cores=2, reducers=4, ui=True),
        app("small-buffers", "buffer", 1024, mb=1600, hold=1, gc="G1"),
        app("sort-off-heap", "sort", 512, mb=400, conf=_OFF_HEAP),
        faulty("udf-leak", "sql", 600, "accumulation", rows=1_000_000, query=_REMEMBER, gc="G1", partitions=40),
    ]),
    Batch("4-b", "held-out", "4", 21, [
        app("cache-evicted", "cache", 1024, mb=1200, level="MEMORY_AND_DISK", passes=2, cores=2),
        faulty("leak-2g", "leak", 2048, "accumulation", mb=2400, seconds=70, partitions=48, width=4000),
        app("sql-window-udf", "sql", 512, rows=800_000, query=f"{_WINDOW};{_JOIN}", gc="Parallel", ui=True),
        faulty("collect-list", "sql", 512, "skew", rows=1_200_000, query=_HOT_LIST),
        app("reduce-serial", "reduce", 800, mb=700, gc="Serial"),
        faulty("leak-beside-cache", "leak", 900, "accumulation", cached=500, mb=700, seconds=50, partitions=32, ui=True),
    ]),
    Batch("yarn-a", "tuning", "3.5", 17, [
        app("yarn-reduce", "reduce", 512, mb=300),
        faulty("yarn-direct", "direct", 1024, "direct-buffers", mb=1500, seconds=60, conf=_OVERHEAD),
    ], yarn=True),
    Batch("yarn-b", "held-out", "4", 17, [
        app("yarn-cache", "cache", 600, mb=500, passes=2),
        faulty("yarn-leak", "leak", 640, "accumulation", mb=800, seconds=45, partitions=20),
        faulty("yarn-direct-4", "direct", 1200, "direct-buffers", mb=1600, seconds=60, conf=_OVERHEAD),
    ], yarn=True),
    Batch("python-a", "tuning", "3.5", 17, [faulty("hoard", "hoard.py 1200 0.04", 512, "python-workers")], yarn=True),
    Batch("python-b", "held-out", "4", 17,
          [faulty("hoard-2", "hoard.py 800 0.08", 600, "python-workers", cores=2)], yarn=True),
    Batch("collect-a", "tuning", "3.5", 17,
          [faulty("collect", "collect", 512, "collected-results", mb=700, seconds=30, partitions=70)],
          settings={"spark.driver.memory": "512m"}),
    Batch("collect-b", "held-out", "4", 17,
          [faulty("collect-4", "collect", 512, "collected-results", mb=900, seconds=40, partitions=60, ui=True)],
          settings={"spark.driver.memory": "700m", "spark.driver.extraJavaOptions": SKIP_VERIFYING}),
    Batch("pi", "tuning", "4", 17, [app("pi", "examples/pi.py 8", 1024)]),
    Batch("closure", "held-out", "3.5", 17, [app("closure", "examples/transitive_closure.py 2", 512)]),
]  # fmt: skip

OVERSIZED = [
    Batch("oversized", "", "3.5", 17, [
        app("large-cache", "cache", 4096, executors=1, mb=400, passes=6),
        app("large-join", "sql", 3072, executors=1, rows=500_000, query=_JOIN),
    ]),
]  # fmt: skip
