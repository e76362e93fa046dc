"""The TPC-H and TPC-DS queries as Spark's own tests have them, and loads of their tables."""

import json
import re
from pathlib import Path

from common import DATA, SCRATCH, discard, main, spark, table


def _run(benchmark, numbers, cached=()):
    texts = [(DATA / "queries" / benchmark / f"q{number}.sql").read_text() for number in numbers]
    for folder in sorted((DATA / benchmark).iterdir()):
        if any(re.search(rf"\b{folder.name}\b", text) for text in texts):
            table(folder.name, benchmark).createTempView(folder.name)
    for name in cached:
        spark.sql(f"CACHE TABLE {name}")
    for text in texts:
        discard(spark.sql(text))


def tpch(numbers, cached=()):
    _run("tpch", numbers, cached)


def tpcds(numbers, cached=()):
    _run("tpcds", numbers, cached)


def convert_json(rows, multiline):
    """An export that is one JSON object, or one object a line."""
    path = Path(SCRATCH, "export.json")
    order = json.dumps(
        {"id": 1, "status": "open", "note": "x" * 150, "items": [{"part": 7, "price": 9.5}] * 3}
    )
    with path.open("w") as file:
        file.write('{"orders": [' if multiline else "")
        file.writelines(order + (",\n" if multiline else "\n") for _ in range(rows))
        file.write(order + ("]}" if multiline else "\n"))
    frame = spark.read.json(str(path), multiLine=multiline)
    (frame.selectExpr("inline(orders)") if multiline else frame).write.orc(f"{SCRATCH}/out")


main(globals())
