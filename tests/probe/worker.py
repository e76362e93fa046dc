"""Stands in for a worker: Spark's frames call the function that is named, again and again. It runs on 3.6."""

import array
import sys
import time

MB = 1 << 20
KEPT = []
SPARK = """
def wrapper(*args):
    return function(*args)

def dump_stream(calls):
    for count in range(calls):
        wrapper(count)

dump_stream(calls)
"""


def holds_the_gil(_):
    secret = "hunter2"
    block = array.array("b", [1]) * (400 * MB)  # holds_the_gil
    return secret, len(block)


def größe(_):
    return len(
        [
            b"x" * (100 * MB)  # größe
            for _ in range(3)
        ]
    )


def leaks(_):
    time.sleep(0.01)
    KEPT.append(b"x" * (4 * MB))  # leaks
    time.sleep(0.01)


def keeps(_):
    if not KEPT:
        KEPT.append(b"x" * (300 * MB))  # keeps
    time.sleep(0.05)


if __name__ == "__main__":
    spark = {"function": globals()[sys.argv[1].replace("groesse", "größe")], "calls": int(sys.argv[2])}
    print(flush=True)
    sys.stdin.readline()
    exec(compile(SPARK, "/opt/spark/python/lib/pyspark.zip/pyspark/worker.py", "exec"), spark)
    print(flush=True)
    sys.stdin.readline()
