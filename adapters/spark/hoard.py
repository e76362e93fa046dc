"""A PySpark application whose Python workers each keep MIB of memory, a MiB every PAUSE seconds."""

import sys
import time

from pyspark import SparkContext

MIB, PAUSE = int(sys.argv[1]), float(sys.argv[2])


def hoard(_):
    kept = []
    for _ in range(MIB):
        kept.append(b"x" * 2**20)
        time.sleep(PAUSE)
    return len(kept)


with SparkContext() as context:
    print(context.parallelize(range(2), 2).map(hoard).sum())
