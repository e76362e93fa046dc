"""spark-submit udfs.py steady|restless: a job that spends its time in Python workers."""

import sys

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName(sys.argv[1]).getOrCreate()


@F.udf("long")
def digits(number):
    return sum(int(digit) for digit in str(number**40))


@F.pandas_udf("double")
def spread(numbers: pd.Series) -> pd.Series:
    """Takes and frees 300 MB in each call, so the probe reads stacks as often as it may."""
    return pd.Series(np.sqrt(np.outer(numbers, np.arange(2000.0))).sum(axis=1))


function, rows = {"steady": (digits, 1_000_000), "restless": (spread, 1_000_000)}[sys.argv[1]]
spark.range(0, rows, numPartitions=8).select(F.sum(function("id"))).collect()
spark.stop()
