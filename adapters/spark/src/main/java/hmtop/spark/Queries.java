package hmtop.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/**
 * Runs {@code spark.demo.query}, statements apart by semicolons, over generated {@code orders} and {@code customers}.
 * The function {@code shout} is harmless, and {@code remember} leaks its argument.
 */
final class Queries {
  static void run(Work work) {
    SparkSession spark = SparkSession.builder().sparkContext(work.context.sc()).getOrCreate();
    spark.udf().register("shout", (UDF1<String, String>) String::toUpperCase, DataTypes.StringType);
    spark.udf().register("remember", (UDF1<String, Boolean>) text -> Faulty.SEEN.add(text), DataTypes.BooleanType);
    int rows = work.number("rows", 1_000_000);
    spark.range(0, rows, 1, work.partitions())
        .selectExpr("id", "pmod(hash(id), " + rows / 10 + ") customer", "id % 997 amount", "repeat(hex(xxhash64(id)), 20) note")
        .createOrReplaceTempView("orders");
    spark.range(0, rows / 10, 1, 2).selectExpr("id customer", "repeat(hex(hash(id)), 10) name").createOrReplaceTempView("customers");
    for (String statement : work.text("query", "SELECT * FROM orders").split(";")) {
      Dataset<Row> result = spark.sql(statement);
      if (statement.trim().startsWith("SELECT")) {
        result.write().format("noop").mode("overwrite").save();
      }
    }
  }
}
