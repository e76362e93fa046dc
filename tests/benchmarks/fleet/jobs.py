"""Twelve nightly jobs at the sizes that people guess. The list was fixed before any rule ran on it."""

import random
from typing import NamedTuple

NIGHTS = 6
_LINES_A_MIB = 256


class Job(NamedTuple):
    name: str
    kind: str
    program: str
    """A function below, or a method of adapters/spark's Nightly."""
    guess: int
    """The executor's heap, in MiB."""
    held: tuple[int, ...]
    """Each night's peak, in MiB of records, before the noise."""
    parts: int = 1
    """Input files, each of as many records as it holds."""
    fixed_input: int = 0
    """MiB of records in each file, where the need does not follow the input."""
    collector: str = "G1"

    def tonight(self, night):
        """What it holds and how many lines each file has, with a tenth of noise."""
        held = int(self.held[night] * random.Random(f"{self.name} {night}").uniform(0.95, 1.05))
        return held, (self.fixed_input or held) * _LINES_A_MIB


JOBS = (
    Job("sessions", "steady", "reduce", 8192, (100,) * 6, parts=2),
    Job("revenue", "steady", "sql_join", 8192, (60,) * 6, parts=4),
    Job("enrich", "steady", "lookup", 4096, (150,) * 6, parts=4, collector="Parallel"),
    Job("top_customer", "growing", "group", 1024, (200, 380, 560, 740, 900, 1100), parts=2),
    Job("known_users", "growing", "lookup", 1536, (300, 570, 840, 1110, 1380, 1650), 2, fixed_input=200),
    Job("graph_index", "growing", "index", 1024, (170, 250, 370, 550, 820, 1210), collector="Parallel"),
    Job("month_end", "spiky", "index", 8192, (150, 140, 160, 380, 150, 145), parts=3),
    Job("similarity", "spiky", "matrix", 4096, (250, 500, 240, 260, 520, 250), 2, fixed_input=200),
    Job("features", "cached", "cache", 8192, (75,) * 6, parts=4),
    Job("dashboard", "cached", "sql_cache", 8192, (40,) * 6, parts=4),
    Job("tokenize", "python", "python_stream", 4096, (60,) * 6, parts=2),
    Job("score", "python", "python_model", 8192, (200,) * 6, parts=2),
)


def _orders(context, path):
    from pyspark.sql import SparkSession

    lines = SparkSession(context).read.text(path)
    return lines.selectExpr("int(value) AS id", "repeat(md5(value), 128) AS note")


def sql_join(context, path, mib):
    orders = _orders(context, path)
    prices = orders.selectExpr("id", "id % 97 AS price")
    return orders.join(prices, "id").selectExpr("sum(price * length(note))", "max(note)").first()


def sql_cache(context, path, mib):
    orders = _orders(context, path).cache()
    return [orders.where(f"note LIKE '{letter}%'").count() for letter in "abc"]


def python_stream(context, path, mib):
    return context.textFile(path, 1).flatMap(lambda line: (f"{line} " * 20).split()).map(len).sum()


def python_model(context, path, mib):
    def score(lines):
        model = [bytes([n % 256]) * 4096 for n in range(mib * _LINES_A_MIB)]
        return (sum(model[int(line) % len(model)][:256]) for line in lines)

    return context.textFile(path, 1).mapPartitions(score).sum()
