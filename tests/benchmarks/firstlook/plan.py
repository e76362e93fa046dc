"""The jobs, the rule for their labels and the split, all fixed before any was recorded.

**The split.** All 60 are held out. hmtop's answer to none is read until all are recorded. Until then a
program's bugs may be mended, and its sizes changed so that it ends as planned.

**The labels** are model-labelled, from how a job was set up and how it ended, never from hmtop.
- A job is *healthy* if it has no `causes` and succeeded. It counts as flagged if any of its JVMs had an
  alert at any time, even one that was withdrawn.
- A job is *faulty* if it has `causes` and died of memory: an OutOfMemoryError, a limit on memory, a
  container over its size, or 40 s of little but full collections. Its cause is right if the first diagnosis
  of `hmtop advise` is among its `causes`, and `check` flags it. A job has two where both meanings fit its
  fault.
- A death is *slow* if the job `fills` as it goes, and died 20 s or more after its first task began. It is
  in time if the JVM that died had an alert in the first 75% of its life.

**One round of advice.** If the first diagnosis leads with a cure in code that matches the job's `rewrite`,
the job runs again with the knobs of `mended`. Otherwise it runs with what `hmtop advise --flags` prints,
and with no flags it is not cured. A healthy job runs again with any flags that are printed for it. Only
success counts.
"""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    program: str
    """A file and a function of programs/, or for Hive a statement or the number of a TPC-H query."""
    knobs: dict
    spark: str
    """The release, or "hive"."""
    java: int
    collector: str
    heap: int
    """An executor's or a Tez task's, in MiB."""
    settings: dict = {}
    causes: tuple = ()
    fills: bool = False
    rewrite: str = ""
    mended: dict = {}


def _cores(number):
    return {"spark.executor.cores": number}


def _driver(heap):
    return {"spark.driver.memory": f"{heap}m"}


_C2 = {"jit": "all"}
"""The other executors have the C1 compiler alone, which halves what a short job costs."""
_DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": 2,
}
_ICEBERG = {
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.lake.type": "hadoop",
    "spark.sql.catalog.lake.warehouse": "lake",
}
_STREAM = {"spark.sql.shuffle.partitions": 2}
_ROCKSDB = {
    "spark.sql.streaming.stateStore.providerClass": (
        "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
    )
}
_PYTHON = {"spark.executor.memoryOverhead": "768m"}
_OWN = "user-objects", "accumulation"

HEALTHY = [
    Job("tpch-scans", "queries.tpch", {"numbers": [1, 6, 14]}, "4", 17, "G1", 1024, _C2),
    Job("tpch-shipping", "queries.tpch", {"numbers": [3, 10, 12]}, "3.5", 8, "Parallel", 512),
    Job("tpch-nations", "queries.tpch", {"numbers": [5, 7, 8]}, "3.5", 11, "G1", 4096),
    Job("tpch-profit", "queries.tpch", {"numbers": [9]}, "4", 21, "Z", 1024, _cores(2)),
    Job("tpch-volume", "queries.tpch", {"numbers": [18, 13]}, "3.5", 8, "ConcMarkSweep", 640),
    Job("tpch-parts", "queries.tpch", {"numbers": [2, 11, 16, 20], "cached": ["partsupp"]}, "4", 25, "G1",
        768),
    Job("tpcds-reports", "queries.tpcds", {"numbers": [3, 7, 19, 42, 52]}, "3.5", 17, "Parallel", 3072),
    Job("tpcds-year-on-year", "queries.tpcds", {"numbers": [11]}, "4", 17, "G1", 600, _cores(2)),
    Job("tpcds-channels", "queries.tpcds", {"numbers": [38, 87]}, "3.5", 11, "Serial", 512),
    Job("tpcds-frequent", "queries.tpcds", {"numbers": ["23a"]}, "4", 21, "G1", 2048, _C2),
    Job("tpcds-rollup", "queries.tpcds", {"numbers": [67]}, "3.5", 17, "G1", 512),
    Job("tpcds-cross-sales", "queries.tpcds", {"numbers": [64]}, "3.5", 8, "Parallel", 1024),
    Job("tpcds-cumulative", "queries.tpcds", {"numbers": [51, 47]}, "4", 17, "Shenandoah", 900),
    Job("als-factors", "learning.als", {"orders": 250_000, "rank": 10, "blocks": 4}, "3.5", 11, "G1", 768),
    Job("kmeans", "learning.kmeans", {"orders": 250_000, "k": 20}, "4", 17, "Parallel", 3072, _C2),
    Job("forest", "learning.forest", {"orders": 50_000, "trees": 10, "depth": 9}, "3.5", 8, "Parallel", 768),
    Job("boosted-trees", "learning.boosted_trees", {"orders": 60_000, "trees": 8}, "4", 21, "G1", 512),
    Job("logistic", "learning.logistic", {"orders": 400_000, "width": 1 << 19}, "3.5", 17, "G1", 1024),
    Job("topics", "learning.topics", {"orders": 150_000, "k": 10}, "4", 17, "Serial", 640),
    Job("components-of-text", "learning.principal_components", {"orders": 100_000, "width": 500}, "3.5", 11,
        "Parallel", 2048, _C2),
    Job("near-duplicates", "learning.near_duplicates", {"orders": 4000}, "4", 21, "Parallel", 600),
    Job("cross-validation", "learning.cross_validation", {"orders": 150_000}, "3.5", 17, "Z", 1536),
    Job("page-rank", "graphs.page_rank", {"edges": 2_000_000, "partitions": 4}, "3.5", 8, "Parallel", 1024),
    Job("connected", "graphs.components", {"edges": 1_500_000, "partitions": 4}, "4", 17, "G1", 3072),
    Job("sessions", "streams.sessions", {"rows": 20_000, "batches": 20}, "3.5", 17, "G1", 640, _STREAM),
    Job("rocksdb-windows", "streams.sliding_totals", {"rows": 15_000, "batches": 15}, "4", 21, "G1", 2048,
        _STREAM | _ROCKSDB),
    Job("carts", "streams.carts", {"rows": 400, "batches": 20, "expire": True}, "4", 17, "Parallel", 768,
        _STREAM | _PYTHON),
    Job("delta-merge", "tables.delta_merge", {}, "3.5", 17, "G1", 1024, _DELTA),
    Job("delta-zorder", "tables.delta_optimize", {"rows": 600_000, "order": "l_partkey, l_shipdate"}, "3.5",
        11,
        "Parallel", 768, _DELTA),
    Job("iceberg-merge", "tables.iceberg_merge", {}, "3.5", 17, "G1", 4096, _ICEBERG | _C2),
    Job("iceberg-rewrite", "tables.iceberg_rewrite", {"rows": 800_000}, "3.5", 11, "G1", 600, _ICEBERG),
    Job("rolling-median", "frames.rolling_median", {"orders": 40_000}, "3.5", 17, "G1", 2048, _PYTHON),
    Job("pandas-api", "frames.pandas_api", {"orders": 300_000}, "4", 17, "G1", 1024, _PYTHON),
    Job("arrow-filter", "frames.arrow_filter", {"orders": 1_000_000}, "4", 21, "Parallel", 3072,
        _PYTHON | _cores(2)),
    Job("hive-pricing", "1", {}, "hive", 8, "Parallel", 820),
    Job("hive-priority", "4", {}, "hive", 11, "G1", 512),
    Job("hive-local-volume", "5", {}, "hive", 8, "G1", 1640),
    Job("hive-distribution", "13", {}, "hive", 17, "Serial", 400),
    Job("hive-small-orders", "17", {}, "hive", 8, "ConcMarkSweep", 640),
    Job("hive-large-orders", "18", {}, "hive", 11, "Parallel", 2048),
]  # fmt: skip

FAULTY = [
    # A setting.
    Job("tpch-waiting", "queries.tpch", {"numbers": [21]}, "4", 17, "G1", 1024,
        _driver(512) | {"spark.sql.autoBroadcastJoinThreshold": "2g"}, ("broadcast",)),
    Job("tpcds-cached", "queries.tpcds", {"numbers": [43], "cached": ["store_sales"]}, "3.5", 8, "Parallel",
        512,
        {"spark.sql.inMemoryColumnarStorage.batchSize": 5_000_000, "spark.sql.files.maxPartitionBytes": "1g",
         "spark.sql.files.minPartitionNum": 1}, ("cache",)),
    Job("tpcds-crowded", "queries.tpcds", {"numbers": [78]}, "3.5", 11, "G1", 480,
        _cores(48) | {"spark.sql.shuffle.partitions": 96}, ("too-many-cores", "execution")),
    Job("deep-forest", "learning.forest",
        {"orders": 10_000, "trees": 4, "depth": 10, "bins": 1000, "memory": 2048, "wide": 14}, "4", 21, "G1",
        640,
        _driver(2048), ("user-objects",)),
    Job("iceberg-fanout", "tables.iceberg_by_day", {"rows": 3_000_000, "fanout": True}, "3.5", 17, "G1", 512,
        _ICEBERG, ("file-writers",), rewrite="[Ss]ort|[Rr]epartition", mended={"fanout": False}),
    Job("delta-row-groups", "tables.delta_optimize", {"rows": 4_200_000}, "3.5", 11, "Parallel", 540,
        _DELTA | {"spark.hadoop.parquet.block.size": 1 << 30, "spark.sql.parquet.compression.codec": "none",
                  "spark.hadoop.parquet.enable.dictionary": "false"},
        ("file-writers",)),
    Job("late-sessions", "streams.sessions", {"rows": 30_000, "batches": 50, "late": "365 days"}, "4", 17,
        "Parallel", 512, _STREAM, ("streaming-state",), True, "[Ww]atermark", {"late": "30 seconds"}),
    Job("memory-sink", "streams.to_table", {"rows": 40_000, "batches": 90, "sink": "memory"}, "3.5", 17,
        "G1", 512,
        _driver(512), ("collected-results", "accumulation"), True, "[Ww]rite|sink", {"sink": "noop"}),
    Job("endless-carts", "streams.carts", {"rows": 500, "batches": 55, "expire": False}, "3.5", 11, "G1", 600,
        _STREAM | _PYTHON, ("streaming-state",), True, "[Tt]imeout", {"expire": True}),
    # The data's size.
    Job("large-vocabulary", "learning.embeddings", {"orders": 60_000, "parts": 200_000, "width": 250}, "3.5",
        17,
        "G1", 640, _driver(2048), ("broadcast", "user-objects")),
    Job("many-baskets", "learning.baskets", {"orders": 650_000, "partitions": 1}, "4", 17, "G1", 512, {},
        _OWN,
        True),
    Job("many-labels", "learning.index_strings", {"orders": 1_500_000, "column": "l_comment"}, "3.5", 8,
        "ConcMarkSweep", 512, _driver(3072) | {"spark.kryoserializer.buffer.max": "1g"},
        ("hash-aggregation", "user-objects")),
    Job("wide-correlations", "learning.correlations", {"orders": 300, "width": 4500}, "4", 21, "Parallel",
        2048,
        _driver(600), ("collected-results", "user-objects")),
    Job("large-graph", "graphs.triangles", {"edges": 6_000_000, "partitions": 1}, "4", 17, "Serial", 512, {},
        _OWN),
    Job("one-json-object", "queries.convert_json", {"rows": 700_000, "multiline": True}, "4", 25, "G1", 600,
        {},
        ("large-record",), rewrite="line|[Ss]plit", mended={"multiline": False}),
    # Skew.
    Job("skewed-as-of", "frames.as_of_join", {"orders": 400_000, "skewed": True}, "3.5", 17, "G1", 768,
        _PYTHON,
        ("python-workers",), rewrite="[Ss]plit|[Ss]alt", mended={"split": True}),
    Job("skewed-table-function", "frames.table_function", {"orders": 500_000, "key": "l_linestatus"}, "4", 17,
        "G1", 512, _PYTHON, ("python-workers",), True, "[Ss]plit|[Ss]alt",
        {"key": "l_linestatus, l_shipdate"}),
    Job("hive-percentiles",
        "SELECT l_linestatus, percentile(l_orderkey * 8 + l_linenumber, 0.5)"
        " FROM lineitem GROUP BY l_linestatus",
        {}, "hive", 8, "Parallel", 300, {}, ("hash-aggregation", "hot-key"), True),
    Job("hive-ranks",
        "SELECT max(r), max(c) FROM (SELECT l_comment AS c, percent_rank() OVER"
        " (PARTITION BY l_linestatus ORDER BY l_partkey) AS r FROM lineitem) w",
        {}, "hive", 11, "G1", 360, {"hive.join.cache.size": 5_000_000}, ("hot-key",), True),
    # A setting again. This took the place of a top-N query, which Hive would not let die.
    Job("hive-comments",
        "SELECT max(concat(l_comment, o_comment, o_orderpriority)) FROM lineitem JOIN orders"
        " ON l_orderkey = o_orderkey",
        {}, "hive", 8, "G1", 160, {"hive.auto.convert.join.noconditionaltask.size": 4_000_000_000},
        ("map-join",)),
]  # fmt: skip

JOBS = {job.name: job for job in (*HEALTHY, *FAULTY)}
