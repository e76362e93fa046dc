package hmtop.spark;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;

/** Programs that hold memory of which Spark knows nothing. With little input they are healthy. */
final class Faulty {
  static final List<Object> SEEN = Collections.synchronizedList(new ArrayList<>());

  /**
   * Remembers every line for the life of the executor, beside a cache of {@code cached} MiB. With {@code
   * leaker}, only the executor of that ID does.
   */
  static void leak(Work work) {
    JavaRDD<String> cached = work.lines(work.number("cached", 0), 0);
    if (work.number("cached", 0) > 0) {
      cached.persist(StorageLevel.MEMORY_ONLY()).count();
    }
    String leaker = work.text("leaker", "");
    work.lines().map(line -> {
      if (leaker.isEmpty() || leaker.equals(SparkEnv.get().executorId())) {
        SEEN.add(line);
      }
      return line.toUpperCase().trim();
    }).count();
    cached.unpersist(); // Spark drops a cache as soon as nothing refers to it
  }

  /** Each task reads its whole partition into a list, and works on it for {@code hold} seconds. */
  static void buffer(Work work) {
    int hold = work.number("hold", 0);
    work.lines().mapPartitions(lines -> {
      List<String> all = new ArrayList<>();
      lines.forEachRemaining(all::add);
      Work.sleep(1000L * hold);
      return all.iterator();
    }).count();
  }

  /** Keeps a direct buffer for every MiB of input. */
  static void direct(Work work) {
    int every = Work.MIB / work.number("width", 400);
    work.lines().foreachPartition(lines -> {
      for (int line = 0; lines.hasNext(); line++, lines.next()) {
        if (line % every == 0) {
          SEEN.add(ByteBuffer.allocateDirect(Work.MIB));
        }
      }
    });
  }

  static void collect(Work work) {
    System.out.println(work.lines().collect().size());
  }
}
