"""PySpark jobs that die of memory: spark-submit jobs.py NAME faulty|twin|rewritten

A twin is the same code on healthy data, or a stream with a bound on its state. `rewritten` has the faulty
job's data, and the change in code that plan.py names. `# call` marks the line that Spark can report.
"""

import os
import sys
import time

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as sql

NAME, VARIANT = sys.argv[1:]
TWIN, REWRITTEN = VARIANT == "twin", VARIANT == "rewritten"
spark = SparkSession.builder.appName(NAME).getOrCreate()
SCRATCH = os.environ["SPARK_LOCAL_DIRS"]


def discard(frame):
    frame.write.format("noop").mode("overwrite").save()


def events(rows, hot=False, width=4):
    """With `hot`, nine rows in ten have no user."""
    user = sql.col("id") % 20_000
    return spark.range(0, rows, numPartitions=8).select(
        "id",
        (sql.when(sql.col("id") % 10 == 0, user) if hot else user).alias("user"),
        sql.repeat(sql.hex(sql.xxhash64("id")), width).alias("url"),
        sql.rand(1).alias("amount"),
    )


def to_pandas():
    frame = events(50_000 if TWIN else 4_000_000, width=16).repartition(32)
    if REWRITTEN:
        return frame.write.parquet(f"{SCRATCH}/out")
    return frame.toPandas()  # call


def collect_report():
    events(20_000 if TWIN else 3_000_000).createTempView("events")
    report = spark.sql("SELECT id, user, amount, url FROM events WHERE amount > 0.1")
    if REWRITTEN:
        return report.write.parquet(f"{SCRATCH}/out")
    return report.collect()  # call


def two_hints():
    events(100_000).createTempView("visits")
    events(10_000 if TWIN else 3_000_000, width=16).selectExpr("id AS page", "url").createTempView("pages")
    spark.range(100).selectExpr("id AS region", "id * 2 AS zone").createTempView("regions")
    hinted = "r" if REWRITTEN else "r, p"
    query = f"""SELECT /*+ BROADCAST({hinted}) */ max(length(p.url) + zone) FROM visits v
        JOIN regions r ON v.user % 100 = r.region JOIN pages p ON v.id = p.page"""
    return spark.sql(query).collect()  # call


def not_in():
    events(200, hot=True).createTempView("recent")
    events(2_000 if TWIN else 3_000_000, hot=True, width=16).createTempView("known")
    where = "(user, url) NOT IN (SELECT user, url FROM known)"
    if REWRITTEN:
        where = "NOT EXISTS (SELECT 1 FROM known k WHERE k.user = r.user AND k.url = r.url)"
    return spark.sql(f"SELECT count(*) FROM recent r WHERE {where}").collect()  # call


def set_after_join():
    visits = events(3_000_000, hot=not TWIN, width=8)
    users = spark.range(20_000).selectExpr("id AS user", "id % 7 AS tier").hint("merge")
    joined = visits.join(users, "user", "left")
    if REWRITTEN:
        joined = joined.withColumn("part", sql.pmod(sql.hash("url"), sql.lit(64)))
    keys = ["user", "part"] if REWRITTEN else ["user"]
    sets = joined.groupBy(*keys).agg(sql.collect_set("url").alias("urls"))
    return sets.agg(sql.max(sql.size("urls"))).collect()  # call


def exact_median():
    events(1_000_000 if TWIN else 14_000_000, hot=not TWIN).createTempView("events")
    median = "percentile_approx" if REWRITTEN else "percentile"
    query = f"SELECT max(m) FROM (SELECT user, {median}(amount, 0.5) AS m FROM events GROUP BY user)"
    return spark.sql(query).collect()  # call


def whole_window():
    window = Window.partitionBy("user").orderBy("id")
    window = window.rowsBetween(
        *(-5, 0) if REWRITTEN else (Window.unboundedPreceding, Window.unboundedFollowing)
    )
    visits = events(400_000 if TWIN else 2_500_000, hot=not TWIN, width=12)
    trail = visits.select(sql.size(sql.collect_list("url").over(window)).alias("n"))
    return trail.agg(sql.max("n")).collect()  # call


def hash_join():
    built = events(300_000 if TWIN else 3_000_000, hot=not TWIN, width=10).fillna(-1, "user")
    probes = spark.range(-1, 20_000).selectExpr("id AS user")
    joined = (
        built.join(probes.hint("merge"), "user")
        if REWRITTEN
        else probes.join(built.hint("shuffle_hash"), "user")
    )
    return joined.agg(sql.max("url")).collect()  # call


def wide_parquet():
    documents = spark.range(0, 4_000, numPartitions=1).select(
        sql.repeat(sql.hex(sql.xxhash64("id")), 100 if TWIN else 8_000).alias("body")
    )
    documents.write.option("parquet.page.size.row.check.min", 5).parquet(f"{SCRATCH}/documents")
    return spark.read.parquet(f"{SCRATCH}/documents").agg(sql.max(sql.length("body"))).collect()  # call


def plan_in_a_loop():
    frame = spark.range(0, 10, numPartitions=1).withColumn("rules", sql.lit("allow all; " * 30_000))
    for _ in range(2 if TWIN else 11):
        frame = frame.union(frame).coalesce(1).limit(10)
        frame = frame.localCheckpoint() if REWRITTEN else frame
        frame.collect()  # call


def _clicks(rows, width=24):
    source = (
        spark.readStream.format("rate-micro-batch").option("rowsPerBatch", rows).option("numPartitions", 1)
    )
    clicks = source.load().select(
        "timestamp", sql.repeat(sql.hex(sql.xxhash64("value")), width).alias("session")
    )
    return clicks.withWatermark("timestamp", "1 second") if TWIN or REWRITTEN else clicks


def _stream(frame, mode, batches=17):
    query = (
        frame.writeStream.outputMode(mode).format("noop").option("checkpointLocation", f"{SCRATCH}/c").start()
    )
    while not query.awaitTermination(0.5) and (query.lastProgress or {"batchId": 0})["batchId"] < batches:
        pass
    query.stop()


def stream_counts():
    _stream(
        _clicks(25_000, 128).groupBy(sql.window("timestamp", "1 second"), "session").count(), "update", 12
    )


def stream_join():
    shown, clicked = _clicks(10_000).alias("s"), _clicks(10_000).alias("c")
    match = "s.session = c.session"
    if TWIN or REWRITTEN:
        match += " AND c.timestamp BETWEEN s.timestamp AND s.timestamp + INTERVAL 1 SECOND"
    _stream(shown.join(clicked, sql.expr(match)), "append")


def describe_user(rows):
    import numpy as np
    import pandas as pd

    parts = []
    for power in range(150):
        parts.append(np.sin(rows.amount.to_numpy() * power))
    return pd.DataFrame({"score": [float(sum(part.mean() for part in parts))]})


def large_group():
    visits = events(1_200_000, hot=not TWIN, width=1).withColumn("user", sql.col("user") % 40)
    if REWRITTEN:
        visits = visits.withColumn("part", sql.col("id") % 31)
    groups = visits.groupBy(*["user", "part"] if REWRITTEN else ["user"])
    return groups.applyInPandas(describe_user, "score double").agg(sql.max("score")).collect()  # call


def embed(texts):
    import numpy as np

    vectors = np.empty((len(texts), len(texts.iloc[0]) * 60))
    for index in range(len(texts)):
        vectors[index] = index % 7
    time.sleep(len(texts) / 10_000)
    return texts.str.len() + vectors.mean(axis=1)


def large_batch():
    texts = events(30_000, width=1 if TWIN else 16).coalesce(1)
    return texts.agg(sql.max(sql.pandas_udf(embed, "double")("url"))).collect()  # call


def classify(amount):
    import builtins

    if not hasattr(builtins, "weights"):
        builtins.weights = [os.urandom(1 << 20) for _ in range(20 if TWIN else 330)]
    time.sleep(0.002)
    return builtins.weights[int(amount * 20)][0]


def model_per_worker():
    return events(12_000).agg(sql.max(sql.udf(classify, "int")("amount"))).collect()  # call


def enrich(batches):
    import builtins

    seen = builtins.__dict__.setdefault("seen", [])
    for batch in batches:
        seen.append(batch.url.to_numpy().astype("U4000"))
        del seen[: -2 if TWIN or REWRITTEN else 0]
        time.sleep(0.08)
        yield batch[["id"]]


def leak_across_calls():
    visits = events(80_000).repartition(40)
    return visits.mapInPandas(enrich, "id long").agg(sql.max("id")).collect()  # call


globals()[NAME]()
spark.stop()
