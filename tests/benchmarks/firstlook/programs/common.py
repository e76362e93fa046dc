"""What the programs share: spark-submit FILE FUNCTION [KNOB=VALUE...]"""

import ast
import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

DATA = Path(os.environ["FIRST_LOOK_DATA"])
SCRATCH = os.environ["SPARK_LOCAL_DIRS"]
spark = SparkSession.builder.getOrCreate()


def table(name, benchmark="tpch"):
    return spark.read.parquet(str(DATA / benchmark / name))


def discard(frame):
    frame.write.format("noop").mode("overwrite").save()


def main(functions):
    name, *knobs = sys.argv[1:]
    functions[name](**{key: ast.literal_eval(value) for key, value in (knob.split("=") for knob in knobs)})
    spark.stop()
