package hmtop.spark;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Runs applications one after the other: {@code PROGRAM [KEY=VALUE ...] [then PROGRAM ...]}. Each has its own
 * context, settings and executors. Sharing the driver's JVM saves most of the time that a small one takes.
 */
public final class Applications {
  private static final Map<String, Consumer<Work>> PROGRAMS = new HashMap<>();

  static {
    PROGRAMS.put("cache", Healthy::cache);
    PROGRAMS.put("reduce", Healthy::reduce);
    PROGRAMS.put("sort", Healthy::sort);
    PROGRAMS.put("group", Healthy::group);
    PROGRAMS.put("lookup", Healthy::lookup);
    PROGRAMS.put("peak", Peaks::peak);
    PROGRAMS.put("leak", Faulty::leak);
    PROGRAMS.put("buffer", Faulty::buffer);
    PROGRAMS.put("direct", Faulty::direct);
    PROGRAMS.put("collect", Faulty::collect);
    PROGRAMS.put("sql", work -> Queries.run(work));
  }

  public static void main(String[] arguments) {
    boolean failed = false;
    for (String application : String.join("\n", arguments).split("\nthen\n")) {
      failed |= !run(application.split("\n"));
    }
    System.exit(failed ? 1 : 0);
  }

  private static boolean run(String[] words) {
    SparkConf conf = new SparkConf();
    for (int i = 1; i < words.length; i++) {
      String[] setting = words[i].split("=", 2);
      conf.set(setting[0], setting[1]);
    }
    String outcome = "succeeded";
    try (JavaSparkContext context = new JavaSparkContext(conf)) {
      long began = System.currentTimeMillis();
      try {
        PROGRAMS.get(words[0]).accept(new Work(context));
      } catch (Exception error) {
        error.printStackTrace();
        outcome = "failed";
      }
      long ended = System.currentTimeMillis();
      // One write: printf writes piece by piece, and a log line on the same file can come between two.
      System.out.print(String.format(
          "outcome %s %s %s %d %d%n", context.appName(), context.sc().applicationId(), outcome, began, ended));
    }
    return outcome.equals("succeeded");
  }
}
