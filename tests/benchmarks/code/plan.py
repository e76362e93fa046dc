"""The jobs of jobs.py, with the right answers. They are model-labelled, from how each job was written.

Their list was fixed before any was scored, and three were then resized so that they die or survive as meant.
Each runs on Spark 3.5.9 or 4.3.0 with the plugin, and again as first advised: with the flags, or with the
change in code that the advice describes. A Python job's executor is killed at its container's size.
"""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    kind: str
    culprit: str
    """A pattern for the operator with its columns, or the name of the Python function."""
    rewrite: str = ""
    """What its `rewritten` form does, as a pattern that advice must hold for that form to count."""
    settings: dict[str, object] = {}
    spark: str = "4"
    python: bool = False
    """Its executor is killed, as a cluster would kill it, once it takes more than its container."""


_NO_AUTOMATIC = {"spark.sql.autoBroadcastJoinThreshold": -1}
_ARROW = {"spark.sql.execution.arrow.pyspark.enabled": "true"}
_STREAM = {"spark.sql.shuffle.partitions": 2}
JOBS = (
    Job("to_pandas", "collected results", "toPandas", "[Ww]rite", _ARROW),
    Job(
        "collect_report", "result limit", "collect", "[Ww]rite", {"spark.driver.maxResultSize": "64m"}, "3.5"
    ),
    Job("two_hints", "broadcast hint", "BroadcastExchange.*page", "hint", _NO_AUTOMATIC),
    Job("not_in", "nested loop join", "Broadcast(Exchange|NestedLoop)", "NOT EXISTS", _NO_AUTOMATIC, "3.5"),
    Job("set_after_join", "hot key", "ObjectHashAggregate.*collect_set", "[Ss]plit|[Ss]alt"),
    Job("exact_median", "exact percentile", "ObjectHashAggregate.*percentile", "approx", spark="3.5"),
    Job("whole_window", "unbounded window", "Window", "[Bb]ound"),
    Job("hash_join", "hash join", "ShuffledHashJoin", "hint", _NO_AUTOMATIC, "3.5"),
    Job("wide_parquet", "wide rows", "Scan parquet"),
    Job("plan_in_a_loop", "growing plan", "collect", "[Cc]heckpoint", spark="3.5"),
    Job("stream_counts", "streaming state", "StateStoreSave", "[Ww]atermark", _STREAM),
    Job("stream_join", "streaming state", "StreamingSymmetricHashJoin", "[Ww]atermark", _STREAM, "3.5"),
    Job("large_group", "large group", "describe_user", "[Ss]plit|[Ss]alt", python=True),
    Job("large_batch", "large Arrow batch", "embed", python=True),
    Job("model_per_worker", "model in each worker", "classify", "", {"spark.executor.cores": 4}, python=True),
    Job("leak_across_calls", "leak in Python", "enrich", "[Bb]ound|[Cc]lear|[Dd]rop|keep", python=True),
)
