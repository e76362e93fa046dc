package hmtop.plugin;

import com.codahale.metrics.Counter;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.internal.plugin.PluginMessage;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.RpcUtils;
import scala.reflect.ClassTag$;

/** {@code EXECUTORS SECONDS}: one real executor speaks for so many, over Spark's own RPC and at the pace that the driver sets. */
public final class Crowd implements Runnable {
  private static final ScheduledExecutorService CLOCK = Executors.newScheduledThreadPool(4, work -> {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    return thread;
  });

  private final String id;
  private final RpcEndpointRef driver;
  private final Random random;
  private final long[] sample = Row.of(Row.SAMPLE, 0);
  private long[] pace = {1000, 1000};
  private long next, uptime;

  private Crowd(int number, RpcEndpointRef driver) {
    id = "simulated-" + number;
    random = new Random(number);
    this.driver = driver;
  }

  /** Each sample is that of a busy executor: half of its columns change, and a collection comes before it. */
  @Override
  public void run() {
    List<long[]> rows = new ArrayList<>();
    for (long passed = 0; passed < pace[0]; passed += pace[1]) {
      long[] collection = Row.of(Row.COLLECTION, uptime += pace[1]);
      for (int column = Row.BEFORE; column <= Row.PAUSE_MILLIS; column++) {
        collection[column] = random.nextInt(20_000);
      }
      for (int column = Row.EDEN; column <= Row.MEDIAN_READ; column++) {
        sample[column] = random.nextInt(20_000);
      }
      sample[Row.UPTIME] = uptime / 10;
      Collections.addAll(rows, collection, sample.clone());
    }
    Map<String, Object> notes = new HashMap<>();
    if (next == 0) {
      Map<String, Object> description = new HashMap<>();
      description.put("started", System.currentTimeMillis());
      description.put("host", "worker-" + id + ".compute.internal");
      description.put("flags", new ArrayList<>(Arrays.asList("-Xmx8192m", "-XX:+UseG1GC")));
      for (String name : "pid java cpus hostMemory container xmx oldMax unified".split(" ")) {
        description.put(name, name.equals("java") ? "17.0.15" : (Object) (8L << 30));
      }
      notes.put(Outbox.DESCRIPTION, description);
    }
    Object message = new Object[] {id, next, rows.toArray(new long[0][]), notes};
    pace = driver.askSync(new PluginMessage(MemoryPlugin.class.getName(), message), ClassTag$.MODULE$.apply(long[].class));
    next += rows.size();
    CLOCK.schedule(this, pace[0], TimeUnit.MILLISECONDS);
  }

  public static void main(String[] arguments) throws Exception {
    int executors = Integer.parseInt(arguments[0]), seconds = Integer.parseInt(arguments[1]);
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      spark.parallelize(Collections.singletonList(1), 1).count();
      Thread.sleep(5000);
      found("heap_alone", heap());
      found("core_alone", share(10));
      spark.parallelize(Collections.singletonList(executors), 1).foreach(count -> {
        SparkEnv env = SparkEnv.get();
        RpcEndpointRef driver = RpcUtils.makeDriverRef("org.apache.spark.internal.plugin.PluginEndpoint", env.conf(), env.rpcEnv());
        for (int number = 0; number < count; number++) {
          CLOCK.schedule(new Crowd(number, driver), number * 30_000L / count, TimeUnit.MILLISECONDS);
        }
      });
      found("core_joining", share(30));
      found("core_crowded", share(seconds));
      found("heap_crowded", heap());
      long tasks = 0;
      for (long until = System.currentTimeMillis() + 20_000; System.currentTimeMillis() < until; tasks += 500) {
        spark.parallelize(Collections.singletonList(1), 500).count();
      }
      found("tasks", tasks);
      Map<String, Counter> counters = spark.sc().listenerBus().metrics().metricRegistry().getCounters();
      found("dropped", counters.keySet().stream().filter(name -> name.endsWith("numDroppedEvents")).mapToLong(name -> counters.get(name).getCount()).sum());
    }
  }

  private static void found(String name, double value) {
    System.out.print("found " + name + " " + value + "\n"); // an older JDK's println writes twice
  }

  private static long heap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Of one core, for the driver's whole process. */
  private static double share(int seconds) throws InterruptedException {
    OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long before = system.getProcessCpuTime();
    Thread.sleep(1000L * seconds);
    return (system.getProcessCpuTime() - before) / 1e9 / seconds;
  }
}
