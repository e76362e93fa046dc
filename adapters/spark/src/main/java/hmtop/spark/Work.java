package hmtop.spark;

import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** An application's context, its {@code spark.demo.*} settings, and its generated input. */
final class Work {
  static final int MIB = 1 << 20;

  final JavaSparkContext context;

  Work(JavaSparkContext context) {
    this.context = context;
  }

  int number(String name, int fallback) {
    return context.getConf().getInt("spark.demo." + name, fallback);
  }

  String text(String name, String fallback) {
    return context.getConf().get("spark.demo." + name, fallback);
  }

  int partitions() {
    return context.getConf().getInt("spark.default.parallelism", 16);
  }

  /** {@code mb} of lines of {@code width} letters. They arrive over {@code seconds}, as from a slow source. */
  JavaRDD<String> lines(int mb, int seconds) {
    int partitions = partitions();
    int width = number("width", 400);
    int each = (int) ((long) mb * MIB / width / partitions);
    double millisEach = 1000.0 * seconds / partitions / each;
    List<Integer> seeds = IntStream.range(0, partitions).boxed().collect(Collectors.toList());
    return context.parallelize(seeds, partitions).flatMap(seed -> generate(seed, each, width, millisEach));
  }

  JavaRDD<String> lines() {
    return lines(number("mb", 256), number("seconds", 0));
  }

  private static Iterator<String> generate(int seed, int count, int width, double millisEach) {
    SplittableRandom random = new SplittableRandom(seed);
    char[] letters = new char[width];
    random.ints(width, 0, width).forEach(i -> letters[i] = (char) ('a' + random.nextInt(26)));
    long began = System.currentTimeMillis();
    return IntStream.range(0, count).mapToObj(line -> {
      for (int i = 0; i < 8; i++) {
        letters[i] = (char) ('a' + random.nextInt(26));
      }
      if (millisEach > 0 && line % 256 == 0) {
        sleep(began + (long) (line * millisEach) - System.currentTimeMillis());
      }
      return new String(letters);
    }).iterator();
  }

  static void sleep(long millis) {
    try {
      Thread.sleep(Math.max(millis, 0));
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }
}
