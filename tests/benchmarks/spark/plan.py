"""The applications, what each was set up to do, and its half. Each was fixed before hmtop judged it."""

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
    timeout: int | None = None
    """Seconds after which the runs that advice is taken from are stopped."""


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
        **{f"spark.demo.{key}": value for key, value in ({"width": 8000} | knobs).items()},
    }
    return Application(name, program, settings | (conf or {}), cause)


def faulty(name, program, memory, cause, **rest):
    return app(name, program, memory, **{"executors": 1} | rest, cause=cause)


_MERGE_JOIN = {"spark.sql.autoBroadcastJoinThreshold": -1}
_JOIN = "SELECT name, sum(amount), max(shout(note)) FROM orders JOIN customers USING (customer) GROUP BY name"
_WINDOW = "SELECT note, rank() OVER (PARTITION BY customer ORDER BY amount) FROM orders"
_CACHED = "CACHE TABLE orders;SELECT amount, count(shout(note)) FROM orders GROUP BY amount"
_HOT_LIST = "SELECT size(sort_array(collect_list(note))) FROM orders GROUP BY if(id % 20 = 0, customer, -1)"
_HOT_SET = "SELECT size(collect_set(note)) FROM orders GROUP BY if(id % 10 = 0, customer, -1)"
_ROLLUP = "SELECT customer, amount, count(DISTINCT note) FROM orders GROUP BY ROLLUP(customer, amount)"
_REMEMBER = "SELECT id FROM orders WHERE remember(repeat(note, 3))"
_OFF_HEAP = {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "200m"}
_OVERHEAD = {"spark.executor.memoryOverhead": "384m"}
_QUICK = {"spark.serializer": "org.apache.spark.serializer.KryoSerializer", "spark.shuffle.compress": "false"}
_BIG_DRIVER = {"spark.driver.memory": "2g"}

BATCHES = [
    Batch("4-a", "tuning", "4", 17, [
        app("cache-overflows", "cache", 768, mb=800, ui=True, width=1000),
        faulty("leak", "leak", 768, "accumulation", mb=1000, seconds=50, partitions=40, ui=True, width=1000),
        app("reduce-spills", "reduce", 600, mb=500, width=1000),
    ], settings=_BIG_DRIVER),
    Batch("35-a", "tuning", "3.5", 8, [
        faulty("six-cores", "buffer", 640, "too-many-cores", cores=6, mb=750, partitions=12, seconds=200),
        faulty("broadcast", "lookup", 512, "broadcast", table=480, mb=20),
        faulty("hot-key", "group", 512, "hot-key", mb=280, hot=90, conf=_QUICK),
        app("cache-dropped", "cache", 1024, mb=250, unpersist=1, rest=5, passes=1),
        app("sql-join", "sql", 512, executors=1, rows=400_000, query=_JOIN, gc="G1",
            conf=_MERGE_JOIN, partitions=4),
        faulty("leak-over-cache", "leak", 1024, "accumulation", cached=200, mb=500, seconds=45, gc="G1"),
    ], settings=_BIG_DRIVER),
    Batch("4-b", "held-out", "4", 21, [
        app("cache-evicted", "cache", 640, mb=600, level="MEMORY_AND_DISK", passes=1, cores=2, conf=_QUICK),
        faulty("leak-beside-cache", "leak", 900, "accumulation", cached=400, mb=700, seconds=50),
        faulty("eight-cores", "buffer", 1024, "too-many-cores", cores=8, mb=2800, seconds=400),
        app("sql-window", "sql", 512, executors=1, rows=500_000, query=_WINDOW, gc="Parallel", partitions=4),
    ]),
    Batch("35-b", "held-out", "3.5", 11, [
        faulty("leak-parallel", "leak", 1024, "accumulation", mb=1200, seconds=60, gc="Parallel"),
        app("sort-spills", "sort", 512, mb=300, conf=_QUICK),
        app("lookup", "lookup", 1024, table=200, mb=200, cores=2),
        faulty("broadcast-35", "lookup", 600, "broadcast", table=600, mb=20, gc="Parallel"),
        app("small-buffers", "buffer", 1024, executors=3, mb=1600, hold=1, gc="Serial"),
        faulty("leak-2g", "leak", 2048, "accumulation", mb=2400, seconds=70, partitions=48, width=16000),
    ], settings=_BIG_DRIVER),
    Batch("35-c", "tuning", "3.5", 17, [
        app("cache-serialized", "cache", 600, executors=3, mb=700, level="MEMORY_ONLY_SER", passes=1,
            gc="Parallel", conf=_QUICK),
        app("group-off-heap", "group", 512, mb=300, cores=2, reducers=2, conf=_QUICK | _OFF_HEAP),
        faulty("udf-leak", "sql", 600, "accumulation", rows=1_000_000, query=_REMEMBER, partitions=40),
    ]),
    Batch("35-d", "held-out", "3.5", 17, [
        app("cache-fits", "cache", 1024, executors=3, mb=900, passes=1, rest=5),
        app("sql-cache", "sql", 512, rows=600_000, query=_CACHED, partitions=4),
        faulty("hot-key-35", "group", 600, "hot-key", mb=680, hot=95, reducers=6, conf=_QUICK),
    ]),
    Batch("4-c", "held-out", "4", 17, [
        app("sql-rollup", "sql", 1024, rows=300_000, query=_ROLLUP, partitions=4),
        faulty("udf-leak-4", "sql", 700, "accumulation", rows=1_400_000, query=_REMEMBER, partitions=40),
        app("reduce-parallel", "reduce", 768, executors=3, mb=700, gc="Parallel", conf=_QUICK),
        faulty("broadcast-4", "lookup", 700, "broadcast", table=700, mb=20),
        faulty("hot-key-4", "group", 768, "hot-key", mb=800, hot=95, gc="Parallel", conf=_QUICK),
    ], settings=_BIG_DRIVER),
    Batch("35-e", "held-out", "3.5", 8, [
        app("sql-broadcast-join", "sql", 768, rows=600_000, query=_JOIN, partitions=4),
        faulty("four-cores", "buffer", 768, "too-many-cores", cores=4, mb=2000, partitions=8, seconds=100),
        app("cache-large", "cache", 3072, executors=3, mb=1200, passes=2, cores=2),
        faulty("leak-cms", "leak", 800, "accumulation", mb=1000, seconds=50, gc="ConcMarkSweep"),
        app("group-even", "group", 640, mb=400, reducers=8, conf=_QUICK),
    ]),
    Batch("python-b", "tuning", "4", 17,
          [faulty("hoard-4", "hoard.py 900 0.05", 600, "python-workers")], yarn=True),
    Batch("yarn-b", "held-out", "4", 17, [
        app("yarn-cache", "cache", 600, mb=500, passes=1),
    ], yarn=True),
    Batch("python-a", "tuning", "3.5", 17,
          [faulty("hoard", "hoard.py 700 0.06", 512, "python-workers")], yarn=True),
    Batch("collect-a", "tuning", "3.5", 8,
          [faulty("collect", "collect", 512, "collected-results", mb=300, seconds=30, partitions=60)],
          settings={"spark.driver.memory": "512m"}),
    Batch("collect-b", "held-out", "3.5", 17,
          [faulty("collect-g1", "collect", 512, "collected-results", mb=800, seconds=40, partitions=60)],
          settings={"spark.driver.memory": "700m", "spark.driver.extraJavaOptions": SKIP_VERIFYING}),
    Batch("4-d", "tuning", "4", 21, [
        faulty("collect-list", "sql", 512, "hot-key", rows=900_000, query=_HOT_LIST, partitions=4),
    ]),
    Batch("yarn-a", "tuning", "4", 17, [
        faulty("yarn-direct", "direct", 1200, "direct-buffers", mb=1600, seconds=60, conf=_OVERHEAD),
    ], yarn=True),
    Batch("35-f", "held-out", "3.5", 11, [
        faulty("collect-set", "sql", 600, "hot-key", rows=1_200_000, query=_HOT_SET, partitions=4),
        app("reduce-serial", "reduce", 700, mb=600, gc="Serial", conf=_QUICK),
        faulty("five-cores", "buffer", 900, "too-many-cores", cores=5, mb=2400, partitions=10, seconds=120),
        app("lookup-small", "lookup", 800, table=120, mb=300, gc="Parallel"),
        faulty("leak-serial", "leak", 700, "accumulation", mb=900, seconds=50, partitions=30, gc="Serial"),
        faulty("broadcast-11", "lookup", 800, "broadcast", table=800, mb=20),
    ], settings=_BIG_DRIVER),
    Batch("python-c", "held-out", "3.5", 17,
          [faulty("hoard-35", "hoard.py 1100 0.03", 700, "python-workers")], yarn=True),
    Batch("yarn-c", "held-out", "3.5", 17, [
        faulty("direct-35", "direct", 1000, "direct-buffers", mb=1400, seconds=45, conf=_OVERHEAD),
    ], yarn=True),
    Batch("als", "held-out", "4", 21, [app("als", "examples/als.py 100 500 10 3 2", 768)]),
    Batch("pi", "tuning", "4", 17, [app("pi", "examples/pi.py 4", 1024)]),
    Batch("closure", "held-out", "3.5", 17, [app("closure", "examples/transitive_closure.py 2", 512)]),
]  # fmt: skip

FAILING = ("six-cores", "broadcast", "hot-key", "collect", "hoard")
"""Those of the tuning half that run again with advice."""


def _alone(application, spark="3.5", **rest):
    return Batch(application.name, "", spark, 17, [application], **rest)


# An executor's first heartbeat, and so an event log's first reading, comes 10 to 20 s after its start.
_LIGHT = {"executors": 1, "partitions": 9, "mb": 18, "seconds": 21}
# A first touch of a gigabyte of pages can take seconds, and the peak would not be brief.
_TOUCHED = f"{SKIP_VERIFYING} -XX:InitialRAMPercentage=100 -XX:MaxHeapFreeRatio=100 -XX:+AlwaysPreTouch"


def _brief(name, collector, **peak):
    options = {"spark.executor.extraJavaOptions": f"{_TOUCHED} -XX:+Use{collector}GC"}
    return app(name, "peak", 3072, conf=options, **_LIGHT | peak)


HEALTHY = [
    _alone(_brief("peak-array", "G1", peak=1400, millis=300), "4"),
    _alone(_brief("peak-objects", "Parallel", peak=800, piece=1, millis=200)),
    _alone(app("python-workers", "hoard.py 1500 0.007", 4096, executors=1), "4", yarn=True),
    _alone(app("stopped", "peak", 2048, peak=1200, **_LIGHT | {"seconds": 45}), yarn=True, timeout=45),
    _alone(app("large-cache", "cache", 4096, executors=1, mb=300, passes=4)),
    _alone(app("large-join", "sql", 3072, executors=1, rows=300_000, query=_JOIN, partitions=4)),
]
"""No advice may kill these. The first four only look oversized."""
