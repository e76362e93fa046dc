package hmtop.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * Jobs that run every night. Each line of the input is a number that stands for a record of 4 KiB, and
 * {@code mib} is how much the job holds at its peak.
 */
public final class Nightly {
  private static final int WIDTH = 4096;
  private static final int IN_A_MIB = Work.MIB / WIDTH;
  private static final Map<Integer, byte[]> TABLE = new HashMap<>();

  /** Each task indexes its partition, and drops the index at its end. */
  public static long index(JavaSparkContext context, String input, int mib) {
    return ids(context, input).mapPartitions(ids -> {
      Map<Integer, byte[]> index = new HashMap<>();
      ids.forEachRemaining(id -> index.put(id % (mib * IN_A_MIB), record(id)));
      return Collections.singletonList((long) index.size()).iterator();
    }).reduce(Long::sum);
  }

  /** The executor loads a table once, and looks each record up in it. */
  public static long lookup(JavaSparkContext context, String input, int mib) {
    return ids(context, input).filter(id -> {
      while (TABLE.size() < mib * IN_A_MIB) {
        TABLE.put(TABLE.size(), record(TABLE.size()));
      }
      return TABLE.get(id % TABLE.size())[0] == record(id)[0];
    }).count();
  }

  /** Sums by key, so that what it holds is Spark's own map. */
  public static long reduce(JavaSparkContext context, String input, int mib) {
    return ids(context, input)
        .mapToPair(id -> new Tuple2<>(id % (mib * IN_A_MIB), record(id)))
        .reduceByKey((first, second) -> first[0] > second[0] ? first : second, 2)
        .count();
  }

  /** One customer has most of the records, and all of them are gathered. */
  public static long group(JavaSparkContext context, String input, int mib) {
    return ids(context, input)
        .groupBy(id -> id < mib * IN_A_MIB ? -1 : id % 1000, 2)
        .map(customer -> {
          List<byte[]> records = new ArrayList<>();
          customer._2.forEach(id -> records.add(record(id)));
          return (long) records.size();
        }).reduce(Long::sum);
  }

  /** A light pass, and then one array that lives for a moment. */
  public static long matrix(JavaSparkContext context, String input, int mib) {
    long matches = ids(context, input).filter(id -> record(id)[0] == 'a').count();
    return matches + context.parallelize(Collections.singletonList(mib), 1).map(size -> {
      long[] cells = new long[size * (Work.MIB / Long.BYTES)];
      Arrays.fill(cells, 1);
      return cells[cells.length / 2];
    }).first();
  }

  /** Caches its records, and passes over them three times. */
  public static long cache(JavaSparkContext context, String input, int mib) {
    JavaRDD<byte[]> records = ids(context, input).map(Nightly::record).persist(StorageLevel.MEMORY_ONLY());
    long matches = 0;
    for (int pass = 0; pass < 3; pass++) {
      matches += records.filter(record -> new String(record).startsWith("a")).count();
    }
    return matches;
  }

  private static JavaRDD<Integer> ids(JavaSparkContext context, String input) {
    return context.textFile(input, 1).map(line -> Integer.parseInt(line.trim()));
  }

  /** As parsing does, it leaves garbage behind. */
  private static byte[] record(int id) {
    SplittableRandom random = new SplittableRandom(id);
    byte[] line = new byte[WIDTH + 1];
    for (int i = 0; i < WIDTH; i += 64) {
      line[i] = (byte) ('a' + random.nextInt(26));
    }
    return Arrays.copyOf(line, WIDTH);
  }
}
