"""pandas, Arrow and table functions in Python workers, on the TPC-H tables."""

import pandas
from common import discard, main, spark, table
from pyspark.sql import Window
from pyspark.sql import functions as sql


def _items(orders):
    return table("lineitem").where(sql.col("l_orderkey") < orders * 4)


def as_of_join(orders, skewed, split=False):
    """With `skewed`, most rows have no supplier. With `split`, each key is cut by month."""

    def latest_price(items, prices):
        items, prices = items.sort_values("day"), prices.sort_values("day")
        return pandas.merge_asof(items, prices[["day", "price"]], on="day")[["l_orderkey", "price"]]

    known = (sql.col("l_shipmode") == "AIR") | sql.lit(not skewed)
    items = _items(orders).withColumns(
        {
            "supplier": sql.when(known, sql.col("l_suppkey") % 100).otherwise(-1),
            "day": sql.unix_date("l_shipdate"),
        }
    )
    prices = items.where("l_linenumber = 7").selectExpr("supplier", "day", "double(l_extendedprice) AS price")
    keys = ["supplier", sql.expr("int(day / 30)")] if split else ["supplier"]
    both = items.groupBy(*keys).cogroup(prices.groupBy(*keys))
    discard(both.applyInPandas(latest_price, "l_orderkey long, price double"))


def rolling_median(orders):
    @sql.pandas_udf("double")
    def median(values: pandas.Series) -> float:
        return values.median()

    recent = Window.partitionBy("l_suppkey").orderBy("l_shipdate").rowsBetween(-5, 0)
    discard(_items(orders).select(median(sql.col("l_quantity").cast("double")).over(recent)))


def pandas_api(orders):
    frame = (
        _items(orders).selectExpr("l_suppkey", "l_shipmode", "double(l_quantity) AS quantity").pandas_api()
    )
    frame.describe().to_pandas()
    shares = frame.groupby("l_shipmode")["quantity"].transform(lambda values: values / values.sum())
    shares.nlargest(10).to_pandas()


def arrow_filter(orders):
    def urgent(batches):
        from pyarrow import compute

        for batch in batches:
            yield batch.filter(compute.match_substring(batch["l_comment"], "furious"))

    items = _items(orders)
    discard(items.mapInArrow(urgent, items.schema))


def table_function(orders, key):
    """It keeps a partition's rows, and gives their longest comment at its end."""

    @sql.udtf(returnType="comment string")
    class Longest:
        def __init__(self):
            self.rows = []

        def eval(self, row):
            self.rows.append(row.asDict())

        def terminate(self):
            yield (max((row["l_comment"] for row in self.rows), key=len, default=""),)

    spark.udtf.register("longest", Longest)
    _items(orders).createTempView("items")
    discard(spark.sql(f"SELECT * FROM longest(TABLE(items) PARTITION BY ({key}))"))


main(globals())
