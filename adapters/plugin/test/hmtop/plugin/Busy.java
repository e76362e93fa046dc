package hmtop.plugin;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Files;
import java.util.Collections;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** {@code TASKS}: counts words at full speed, and then prints what its executor and its driver have taken. */
public final class Busy {
  public static void main(String[] arguments) throws Exception {
    int tasks = Integer.parseInt(arguments[0]);
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      spark.parallelize(Collections.nCopies(tasks, 500_000L), tasks)
          .flatMap(words -> LongStream.range(0, words).mapToObj(n -> "word" + n * 2654435761L % 5003).iterator())
          .mapToPair(word -> new Tuple2<>(word, 1L))
          .reduceByKey(Long::sum, 4)
          .count();
      System.out.print(spark.parallelize(Collections.singletonList("executor"), 1).map(Busy::taken).first());
      System.out.print(taken("driver"));
    }
  }

  /** The threads are the plugin's own, and the JVM's that tells of collections. */
  private static String taken(String side) throws Exception {
    double own = 0;
    for (File thread : new File("/proc/self/task").listFiles()) {
      try {
        if (read(thread, "comm").matches("(?s)(hmtop|Notification|Service).*")) {
          own += Long.parseLong(read(thread, "schedstat").split(" ")[0]) / 1e9;
        }
      } catch (java.io.IOException ended) {
        continue;
      }
    }
    double all = ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime() / 1e9;
    System.gc();
    System.gc();
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    long bytes = memory.getHeapMemoryUsage().getUsed() + memory.getNonHeapMemoryUsage().getUsed();
    return String.format("found %1$s_cpu %2$s%nfound %1$s_threads %3$s%nfound %1$s_bytes %4$s%n", side, all, own, bytes);
  }

  private static String read(File folder, String name) throws java.io.IOException {
    return new String(Files.readAllBytes(new File(folder, name).toPath()));
  }
}
