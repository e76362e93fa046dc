"""The cures in a job's code, by the operator that was blamed."""

import re

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.rule import Rewrite
from hmtop.engines.spark import keys
from hmtop.engines.spark.operators import GROUPED_PYTHON, KEEPS_VALUES

WRITE_INSTEAD = Rewrite(
    "No setting lets one driver hold every result. Write the rows out instead of bringing them to the driver,"
    " or take only a part with limit().",
    'df.write.parquet("OUTPUT")',
    sql="INSERT OVERWRITE DIRECTORY 'OUTPUT' USING parquet SELECT ...",
)
SAVE_INSTEAD = Rewrite(WRITE_INSTEAD.text.replace("limit()", "take()"), 'rdd.saveAsTextFile("OUTPUT")')
LASTING_SINK = Rewrite(
    "The memory sink is for tests, and no setting bounds it. Write the stream to files or to a table.",
    'df.writeStream.format("parquet").option("checkpointLocation", "CHECKPOINT").start("OUTPUT")',
)
SORT_TO_WRITE = Rewrite(
    "Each task has a file open for every partition that it meets. Sort by the partition's columns and turn"
    " off the fan-out writer, so that one is open at a time.",
    'df.repartition("day").sortWithinPartitions("day")',
    sql="INSERT INTO t SELECT ... CLUSTER BY day",
)
CUT_THE_PLAN = Rewrite(
    "No setting shortens a plan that is built in a loop. Cut it with a checkpoint every few rounds, and add"
    " many columns in one select().",
    "df = df.localCheckpoint()",
    sql="CREATE TABLE step_1 USING parquet AS SELECT ...",
)
FEWER_TASKS = Rewrite(
    "The driver keeps a record of every task. Use no more partitions than the data needs, and compact small"
    " files.",
    "df = df.coalesce(1000)",
    sql="SELECT /*+ COALESCE(1000) */ ...",
)
UNPERSIST = Rewrite(
    "Unpersist what the job has finished with, or keep it on disk, where its size need not be estimated.",
    "earlier.unpersist()\ndf.persist(StorageLevel.DISK_ONLY)",
    sql="UNCACHE TABLE earlier;\nCACHE TABLE t OPTIONS ('storageLevel' 'DISK_ONLY')",
)
SORT_TO_JOIN = Rewrite(
    "A hash join holds one side's whole partition, and cannot spill it. Remove any shuffle_hash hint, and ask"
    " for a merge join. Put the side whose keys repeat on the left, since the right's matches are held.",
    'large.join(other.hint("merge"), "{key}")',
    sql="SELECT /*+ MERGE(other) */ ... FROM large JOIN other USING ({key})",
)
SPLIT_GROUP = Rewrite(
    "Split the large group with a second key and combine the parts, or use Spark's own aggregates.",
    'df.withColumn("part", (F.rand() * 32).cast("int")).groupBy(key, "part").applyInPandas(f, schema)',
)
_NO_HINT = Rewrite(
    "Remove any broadcast() hint from that join: no setting overrides one.",
    'large.join(other, "{key}")',
    sql="SELECT ... FROM large JOIN other USING ({key})  -- with no /*+ BROADCAST */",
)
_NOT_EXISTS = Rewrite(
    "Spark broadcasts the whole subquery of a NOT IN, whatever the settings. Use NOT EXISTS or an anti join"
    " on equal keys. Unlike NOT IN, they still return rows where a key is null.",
    'left.join(right, left["{key}"] == right["{key}"], "left_anti")',
    'left.join(right, left.col("{key}").equalTo(right.col("{key}")), "left_anti")',
    "... WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.{key} = l.{key})",
)
_EQUAL_KEYS = Rewrite(
    "Spark broadcasts one side of a join that has no equal keys, whatever the settings. Give it a condition"
    " of equality, such as on the day for a range of times, and remove any broadcast() hint.",
    'left.join(right, "day").where("time BETWEEN start AND end")',
    sql="... FROM l JOIN r ON l.day = r.day AND l.time BETWEEN r.start AND r.end",
)
_ONE_KEY = "No setting splits the rows of one key."
_SPLIT = Rewrite(
    f"{_ONE_KEY} Filter out the key that has most of them, which is often null. Or split it with a salt,"
    f" which"
    " gives several rows for it. Or aggregate its values instead of collecting them.",
    'df = df.withColumn("salt", F.pmod(F.hash("{value}"), F.lit(64)))\n'
    'df.groupBy("{key}", "salt").agg(F.{function}("{value}"))',
    'df = df.withColumn("salt", expr("pmod(hash({value}), 64)"));\n'
    'df.groupBy("{key}", "salt").agg({function}("{value}"))',
    "SELECT {key}, {function}({value}) FROM t GROUP BY {key}, pmod(hash({value}), 64)",
)
_APPROXIMATE = Rewrite(
    f"{_ONE_KEY} An exact percentile keeps every value, so use the approximate one, whose size is fixed.",
    'df.groupBy("{key}").agg(F.percentile_approx("{value}", 0.5))',
    'df.groupBy("{key}").agg(expr("percentile_approx({value}, 0.5)"))',
    "SELECT {key}, percentile_approx({value}, 0.5) FROM t GROUP BY {key}",
)
_BOUND = Rewrite(
    "No setting splits one partition of a window. Bound its frame, partition it by more columns, or filter"
    " out the key that has most of the rows.",
    'Window.partitionBy("{key}").orderBy("time").rowsBetween(-100, 0)',
    sql="... OVER (PARTITION BY {key} ORDER BY time ROWS BETWEEN 100 PRECEDING AND CURRENT ROW)",
)
_SALT_JOIN = Rewrite(
    f"{_ONE_KEY} An inner join holds its right side's matches, so put the side whose keys repeat on the left."
    " Or filter out that key. Or salt it: spread the large side's rows, and repeat the other's.",
    'large = large.selectExpr("*", "int(rand(1) * 16) AS salt")\n'
    'small = small.selectExpr("*", "explode(sequence(0, 15)) AS salt")  # join on {key} and salt',
    'large = large.selectExpr("*", "int(rand(1) * 16) AS salt");\n'
    'small = small.selectExpr("*", "explode(sequence(0, 15)) AS salt");  // join on {key} and salt',
    "... FROM (SELECT *, int(rand(1) * 16) AS salt FROM large)\n"
    "JOIN (SELECT *, explode(sequence(0, 15)) AS salt FROM small) USING ({key}, salt)",
)
_REDUCE = Rewrite(
    f"{_ONE_KEY} Combine its values as they come, instead of grouping them. Or filter out the key that has"
    f" most"
    " of them, or split it with a salt.",
    "pairs.reduceByKey(combine)",
)
_ROCKSDB = " State that must be this large belongs in the RocksDB store."
_WATERMARK = 'df.withWatermark("event_time", "1 hour")'
_STATE = {
    "Dedup": Rewrite(
        "No setting bounds it: every key is kept for ever. Add a watermark, and drop duplicates within it.",
        f'{_WATERMARK}.dropDuplicatesWithinWatermark(["{{key}}"])\n'
        '# before Spark 3.5: .dropDuplicates(["{key}", "event_time"])',
        f'{_WATERMARK}.dropDuplicatesWithinWatermark("{{key}}")\n'
        '// before Spark 3.5: .dropDuplicates("{key}", "event_time")',
    ),
    "Join": Rewrite(
        "No setting bounds it: both sides are kept for ever. Give each a watermark, and the join a range of"
        " time.",
        'a.withWatermark("ta", "1 hour").join(b.withWatermark("tb", "1 hour"),\n'
        '    expr("ka = kb AND tb BETWEEN ta AND ta + INTERVAL 1 HOUR"))',
    ),
    "TransformWithState": Rewrite(
        "No setting bounds it: a key's state stays until the code clears it. Give it a time to live, or a"
        " timeout.",
        'handle.getValueState("last", schema, ttlDurationMs=3_600_000)',
        'getHandle().getValueState("last", encoder, new TTLConfig(Duration.ofHours(1)))',
    ),
    "WithState": Rewrite(
        "No setting bounds it: a key's state stays until the code removes it. Give it a timeout.",
        "if state.hasTimedOut: state.remove()\n"
        "else: state.setTimeoutDuration(3_600_000)  # with ProcessingTimeTimeout",
        "if (state.hasTimedOut()) state.remove();\n"
        'else state.setTimeoutDuration("1 hour");  // with ProcessingTimeTimeout',
    ),
    "StateStore": Rewrite(
        "No setting bounds it: every group is kept for ever. Add a watermark, group by a window of that time,"
        " and write in append or update mode.",
        f'{_WATERMARK}.groupBy(F.window("event_time", "10 minutes"), "key")',
        f'{_WATERMARK}.groupBy(window(col("event_time"), "10 minutes"), col("key"))',
    ),
    "": Rewrite(
        "No setting bounds it. Add a watermark before the stateful step, or a timeout to the state of each"
        " key.",
        _WATERMARK,
    ),
}


def filled(rewrite: Rewrite, seen: Evidence) -> Rewrite:
    """With the operator's own columns."""
    call = re.search(
        (r"(collect_\w+|array_agg|percentile\w*|median)(?:\((\w*))?"), seen.code.operator_detail or ""
    )
    names = {
        "key": next(iter(seen.code.keys), "key"),
        "function": call[1] if call else "collect_list",
        "value": (call and call[2]) or "value",
    }
    return Rewrite(rewrite.text, *(example.format_map(names) for example in rewrite[1:]))


def for_broadcast(seen: Evidence) -> Rewrite:
    plan = seen.code.plan
    at = next((index for index, line in enumerate(plan) if line.mark == "blamed"), 0)
    above = (
        line.text
        for line in plan[at::-1]
        if "Join" in line.text and line.depth in (plan[at].depth, plan[at].depth - 1)
    )
    join = next(above, "")
    if "NestedLoop" in join:
        return filled(_NOT_EXISTS if "LeftAnti" in join else _EQUAL_KEYS, seen)
    automatic = seen.settings.value(keys.BROADCAST) != "-1"
    unhinted = " If there is none, Spark chose it by size, and the threshold is the cure." * automatic
    return filled(_NO_HINT._replace(text=_NO_HINT.text + unhinted), seen)


def for_hot_key(seen: Evidence) -> Rewrite:
    words = seen.code.operator_detail or seen.code.operator or " ".join(seen.code.candidates)
    frames = " ".join(seen.frames)
    if re.search("ShuffledHashJoin", words):
        return filled(SORT_TO_JOIN, seen)
    if GROUPED_PYTHON.search(words) and "Window" not in words:
        return SPLIT_GROUP
    if re.search(r"\b(?:percentile|median)", words) or "aggregate.Percentile" in frames:
        return filled(_APPROXIMATE, seen) if "Window" not in words else filled(_BOUND, seen)
    if words.startswith(("groupBy", "cogroup", "MapGroups")) or (not words and "CompactBuffer" in frames):
        return _REDUCE
    joined = re.search(r"[Jj]oin", words) and not re.search(KEEPS_VALUES, words)
    return filled(_BOUND if "Window" in words else _SALT_JOIN if joined else _SPLIT, seen)


def for_state(seen: Evidence, watermark: bool) -> Rewrite:
    operator = seen.code.operator or ""
    rewrite = next(each for name, each in _STATE.items() if name in operator)
    idle = " The query has a watermark, but this state outlives it: shorten it, and see that it applies here."
    return filled(rewrite._replace(text=rewrite.text + idle * watermark + _ROCKSDB), seen)
