"""Delta's and Iceberg's merges, compactions and partitioned writes."""

from common import SCRATCH, main, spark, table

_MERGE = """MERGE INTO {0} t USING changes c ON t.o_orderkey = c.o_orderkey
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""


def _load(name, form, source, rows, files, options=""):
    table(source).where(f"{source[0]}_orderkey < {rows}").repartition(files).createTempView("loaded")
    spark.sql(f"CREATE TABLE {name} USING {form} {options} AS SELECT * FROM loaded")


def _merge(name, form, options=""):
    _load(name, form, "orders", 3_000_000, 4, options)
    table("orders").where("o_orderkey < 4000000 AND o_custkey % 7 = 0").createTempView("changes")
    spark.sql(_MERGE.format(name))


def delta_merge():
    _merge(f"delta.`{SCRATCH}/orders`", "delta")


def iceberg_merge():
    _merge("lake.db.orders", "iceberg")


def delta_optimize(rows, order=""):
    _load(f"delta.`{SCRATCH}/items`", "delta", "lineitem", rows, 16)
    spark.sql(f"OPTIMIZE delta.`{SCRATCH}/items` {order and f'ZORDER BY ({order})'}")


def iceberg_rewrite(rows):
    _load("lake.db.items", "iceberg", "lineitem", rows, 12)
    spark.sql("CALL lake.system.rewrite_data_files('db.items', 'sort', 'l_shipdate, l_partkey')")


def iceberg_by_day(rows, fanout):
    mode = "none" if fanout else "hash"
    options = f"'write.spark.fanout.enabled'='{fanout}', 'write.distribution-mode'='{mode}'"
    partitioned = f"PARTITIONED BY (l_shipdate) TBLPROPERTIES ({options})"
    table("lineitem").where(f"l_orderkey < {rows} AND l_shipdate < date'1993-03-01'").createTempView("loaded")
    spark.sql(f"CREATE TABLE lake.db.items USING iceberg {partitioned} AS SELECT * FROM loaded")


main(globals())
