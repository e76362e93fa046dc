"""Structured streaming. Each batch moves the events' time on by ten seconds."""

import pandas
from common import SCRATCH, main, spark
from pyspark.sql import functions as sql


def _clicks(rows, width=4):
    source = spark.readStream.format("rate-micro-batch").option("numPartitions", 1)
    frame = source.options(rowsPerBatch=rows, advanceMillisPerBatch=10_000, startTimestamp=10**12).load()
    return frame.withColumn("visitor", sql.repeat(sql.hex(sql.xxhash64("value")), width))


def _run(frame, batches, sink="noop", mode="append"):
    writer = frame.writeStream.format(sink).outputMode(mode).queryName("clicks")
    query = writer.option("checkpointLocation", f"{SCRATCH}/checkpoint").start()
    while not query.awaitTermination(0.5) and (query.lastProgress or {"batchId": 0})["batchId"] < batches:
        pass
    query.stop()


def sessions(rows, batches, late="30 seconds"):
    frame = _clicks(rows, 16).withWatermark("timestamp", late)
    _run(frame.groupBy(sql.session_window("timestamp", "15 seconds"), "visitor").count(), batches)


def sliding_totals(rows, batches):
    frame = _clicks(rows).withWatermark("timestamp", "20 seconds")
    by_window = frame.groupBy(sql.window("timestamp", "40 seconds", "20 seconds"), "visitor")
    _run(by_window.agg(sql.sum("value")), batches, mode="update")


def carts(rows, batches, expire):
    """Each visitor's cart is kept as state."""

    def update(key, frames, state):
        if state.hasTimedOut:
            state.remove()
            return
        state.update((key[0] * 150,))
        if expire:
            state.setTimeoutTimestamp(max(state.getCurrentWatermarkMs(), 10**12) + 60_000)
        yield pandas.DataFrame({"clicks": [sum(map(len, frames))]})

    by_visitor = _clicks(rows, 12).withWatermark("timestamp", "10 seconds").groupBy("visitor")
    timeout = "EventTimeTimeout" if expire else "NoTimeout"
    _run(by_visitor.applyInPandasWithState(update, "clicks long", "cart string", "append", timeout), batches)


def to_table(rows, batches, sink):
    _run(_clicks(rows, 8), batches, sink)


main(globals())
