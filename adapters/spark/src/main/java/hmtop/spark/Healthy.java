package hmtop.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/** Programs whose memory Spark manages. With a hot key or a large table, the last two still fail. */
final class Healthy {
  static void cache(Work work) {
    JavaRDD<String> cached = work.lines().persist(StorageLevel.fromString(work.text("level", "MEMORY_ONLY")));
    for (int pass = 0; pass < work.number("passes", 3); pass++) {
      cached.map(String::toUpperCase).filter(line -> line.startsWith("Q")).count();
      Work.sleep(1000L * work.number("rest", 0));
    }
    if (work.number("unpersist", 0) > 0) {
      cached.unpersist(true);
      work.lines().map(String::toUpperCase).count();
    }
  }

  static void reduce(Work work) {
    work.lines().mapToPair(line -> new Tuple2<>(line, 1)).reduceByKey(Integer::sum, work.number("reducers", 2)).count();
  }

  static void sort(Work work) {
    work.lines().sortBy(line -> line, true, work.number("reducers", 2)).count();
  }

  /** {@code hot} percent of the lines share one key. */
  static void group(Work work) {
    int hot = work.number("hot", 0);
    work.lines()
        .groupBy(line -> Math.floorMod(line.substring(0, 8).hashCode(), 100) < hot ? "" : line.substring(0, 3), work.number("reducers", 8))
        .mapValues(lines -> lines.iterator().next().length())
        .count();
  }

  /** Broadcasts a table of {@code table} MiB. */
  static void lookup(Work work) {
    Map<Integer, long[]> table = new HashMap<>();
    int rows = work.number("table", 64) * 1024;
    for (int row = 0; row < rows; row++) {
      table.put(row, new long[120]);
    }
    Broadcast<Map<Integer, long[]>> shared = work.context.broadcast(table);
    work.lines().map(line -> line + shared.value().get(Math.floorMod(line.hashCode(), rows))[0]).count();
  }
}
