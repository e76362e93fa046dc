"""The applications. Those that are held out were listed before the plugin had run any.

The rule for `growing` was changed after they had been scored, so the `fresh` ones were added.
"""

from tests.benchmarks.spark.plan import Batch, app, faulty

_QUICK = {"spark.serializer": "org.apache.spark.serializer.KryoSerializer", "spark.shuffle.compress": "false"}
_DRIVER = {"spark.driver.memory": "2g"}
_OVERHEAD = {"spark.executor.memoryOverhead": "384m"}
_MERGE_JOIN = {"spark.sql.autoBroadcastJoinThreshold": -1}
_JOIN = "SELECT name, sum(amount) FROM orders JOIN customers USING (customer) GROUP BY name"
_RANK = "SELECT note, row_number() OVER (PARTITION BY amount ORDER BY id) FROM orders"
_GENERATIONAL = {"spark.executor.extraJavaOptions": "-XX:+UseZGC -XX:+ZGenerational"}
_GIVE_UP = {"spark.executor.extraJavaOptions": "-XX:+UseParallelGC -XX:GCTimeLimit=50 -XX:GCHeapFreeLimit=10"}
"""Or a full heap thrashes for minutes, and any alert is in the first half of its life."""


def leak(memory, gc, seconds, **rest):
    """It would keep a quarter more than the heap, at an even rate."""
    knobs = {"partitions": 40, "ui": True, "conf": _GIVE_UP if gc == "Parallel" else {}} | rest
    return faulty(
        "steady-leak", "leak", memory, "accumulation", gc=gc, mb=memory * 5 // 4, seconds=seconds, **knobs
    )


def full_cache(memory, gc, **rest):
    knobs = {"executors": 1, "passes": 3, "seconds": 8} | rest
    return app("full-cache", "cache", memory, gc=gc, mb=memory * knobs["executors"], **knobs)


BATCHES = [
    Batch("g1", "tuning", "4", 17, [
        leak(768, "G1", 50),
        full_cache(640, "G1", level="MEMORY_AND_DISK", conf=_QUICK),
        app("buffers", "buffer", 1024, executors=1, gc="G1", mb=2400, seconds=20),
    ], settings=_DRIVER),
    Batch("parallel", "tuning", "3.5", 8, [
        leak(1024, "Parallel", 50, width=1000),
        full_cache(768, "Parallel"),
        app("buffers", "buffer", 1024, executors=1, gc="Parallel", mb=2400, seconds=20, ui=True),
        faulty("cores", "buffer", 640, "too-many-cores", cores=6, mb=1500, partitions=12, seconds=120),
        faulty("broadcast", "lookup", 512, "broadcast", table=480, mb=20),
        faulty("hot-key", "group", 512, "hot-key", mb=280, hot=90, conf=_QUICK),
    ], settings=_DRIVER),
    Batch("zgc", "tuning", "3.5", 17, [
        leak(768, "Z", 50),
        full_cache(768, "Z"),
        app("buffers", "buffer", 1024, executors=1, gc="Z", mb=2400, seconds=20),
    ], settings=_DRIVER),
    Batch("collect", "tuning", "3.5", 17,
          [faulty("collect", "collect", 512, "collected-results", mb=400, seconds=25, partitions=60)],
          settings={"spark.driver.memory": "512m"}),

    Batch("4-parallel", "held-out", "4", 17, [
        leak(1024, "Parallel", 60, partitions=24),
        full_cache(700, "Parallel", executors=2, ui=True),
        app("join", "sql", 600, gc="Parallel", rows=300_000, query=_JOIN, conf=_MERGE_JOIN, partitions=4),
    ], settings=_DRIVER),
    Batch("4-g1", "held-out", "4", 21, [
        leak(1536, "G1", 60, width=2000),
        full_cache(900, "G1", executors=2),
        faulty("cores", "buffer", 768, "too-many-cores", gc="G1", cores=4, mb=2000, partitions=8, seconds=80),
        app("lookup", "lookup", 1024, gc="G1", table=180, mb=200, ui=True),
    ], settings=_DRIVER),
    Batch("4-zgc", "held-out", "4", 21, [
        leak(1024, "Z", 60, conf=_GENERATIONAL),
        full_cache(800, "Z", executors=2, conf=_GENERATIONAL),
        app("reduce", "reduce", 700, gc="Z", mb=400, conf=_QUICK),
    ], settings=_DRIVER),
    Batch("35-parallel", "held-out", "3.5", 11, [
        leak(2048, "Parallel", 60, partitions=60, width=16000),
        full_cache(1024, "Parallel", executors=2, level="MEMORY_AND_DISK_SER", conf=_QUICK, passes=2),
        faulty("hot-key", "group", 600, "hot-key", gc="Parallel", mb=680, hot=95, reducers=6, conf=_QUICK),
        app("buffers", "buffer", 900, gc="Parallel", mb=2000, seconds=30, partitions=24),
    ], settings=_DRIVER),
    Batch("35-g1", "held-out", "3.5", 17, [
        leak(1024, "G1", 60, partitions=8, ui=False),
        full_cache(600, "G1", executors=2, ui=True),
        faulty("broadcast", "lookup", 700, "broadcast", gc="G1", table=700, mb=20),
        app("rank", "sql", 600, gc="G1", rows=400_000, query=_RANK, partitions=4),
    ], settings=_DRIVER),
    Batch("35-zgc", "held-out", "3.5", 17, [
        leak(1280, "Z", 60, width=4000),
        full_cache(700, "Z", executors=2),
        app("sort", "sort", 640, gc="Z", mb=300, conf=_QUICK),
    ], settings=_DRIVER),
    Batch("yarn-python", "held-out", "3.5", 17,
          [faulty("hoard", "hoard.py 900 0.04", 600, "python-workers")], yarn=True),
    Batch("yarn-direct", "held-out", "4", 17,
          [faulty("direct", "direct", 1000, "direct-buffers", mb=1400, seconds=45, conf=_OVERHEAD)],
          yarn=True),

    Batch("4", "fresh", "4", 21, [
        leak(900, "Parallel", 45, partitions=16, width=3000),
        leak(1200, "G1", 50, partitions=5, width=12000),
        leak(1100, "Z", 50, partitions=30, conf=_GENERATIONAL),
        full_cache(750, "G1", executors=2, passes=2),
    ], settings=_DRIVER),
    Batch("35", "fresh", "3.5", 17, [
        leak(1400, "Parallel", 50, partitions=12, width=6000),
        leak(850, "G1", 45, partitions=100, width=5000),
        leak(950, "Z", 45, partitions=20),
        full_cache(850, "Parallel", executors=2, passes=2),
    ], settings=_DRIVER),
]  # fmt: skip
