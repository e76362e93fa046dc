package hmtop.plugin;

import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;

/** Puts faults in the plugin's way, in an application in local mode. Prints {@code found NAME VALUE} for the test. */
public final class Faults {
  private static volatile InExecutor second;

  public static void main(String[] arguments) throws Exception {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      python(arguments);
      stalledDriver(spark);
      lostDriver();
      lostExecutor(spark);
      fullQueue(spark);
      faultyPlugin(spark);
      System.gc();
    }
    for (int tries = 0; threads() > 0 && tries < 300; tries++) {
      Thread.sleep(100);
    }
    found("threads_left", threads());
  }

  private static long threads() {
    return Thread.getAllStackTraces().keySet().stream().filter(t -> t.getName().startsWith("hmtop")).count();
  }

  private static void found(String name, long value) {
    System.out.print("found " + name + " " + value + "\n"); // an older JDK's println writes twice
  }

  private static InExecutor executor(Outbox.Driver driver) {
    InExecutor plugin = new InExecutor();
    PluginContext context = (PluginContext) Proxy.newProxyInstance(
        Faults.class.getClassLoader(),
        new Class<?>[] {PluginContext.class},
        (self, method, given) -> method.getName().equals("ask") ? driver.ask(given[0]) : "second");
    plugin.init(context, Collections.emptyMap());
    return plugin;
  }

  private static long runTasks(JavaSparkContext spark) {
    return spark.parallelize(Arrays.asList(1, 2, 3, 4), 4).map(number -> {
      second.onTaskStart();
      second.onTaskSucceeded();
      return number;
    }).count();
  }

  /** A Python process grows, and then the probe is killed beside it. */
  private static void python(String[] command) throws Exception {
    Process worker = new ProcessBuilder(command).start();
    worker.getInputStream().read();
    ProcessHandle probe = null;
    while (probe == null) {
      Thread.sleep(300);
      probe = ProcessHandle.current().children().filter(child -> child.pid() != worker.pid())
          .filter(child -> child.info().commandLine().orElse("").contains("hmtop_probe")).findAny().orElse(null);
    }
    awaitReports(probe);
    worker.getOutputStream().write('\n');
    worker.getOutputStream().flush();
    worker.getInputStream().read();
    awaitReports(probe);
    String maps = Files.readAllLines(Paths.get("/proc/" + worker.pid() + "/maps")).get(0);
    long image = Long.parseLong(maps.split("-")[0], 16);
    found("lent_elf_header", PythonProbe.read("" + worker.pid(), image, 4).equals("7f454c46") ? 1 : 0);
    found("lent_from_nowhere", PythonProbe.read("" + worker.pid(), 8, 4).length());
    probe.destroyForcibly();
    worker.getOutputStream().close();
    found("worker_exit", worker.waitFor());
  }

  /** Until the probe has looked at the worker as it is now, and the plugin has heard. It writes between two looks. */
  private static void awaitReports(ProcessHandle probe) throws Exception {
    for (long before = writesOf(probe); writesOf(probe) < before + 4; ) {
      Thread.sleep(100);
    }
  }

  private static long writesOf(ProcessHandle process) throws Exception {
    return Files.readAllLines(Paths.get("/proc/" + process.pid() + "/io")).stream()
        .filter(line -> line.startsWith("syscw:")).mapToLong(line -> Long.parseLong(line.split(" ")[1])).sum();
  }

  /** Tasks run and samples are taken while the driver does not answer, and it then gets all of them. */
  private static void stalledDriver(JavaSparkContext spark) throws Exception {
    CountDownLatch answering = new CountDownLatch(1);
    LinkedBlockingQueue<Object[]> heard = new LinkedBlockingQueue<>();
    second = executor(message -> {
      heard.add((Object[]) message);
      answering.await();
      return new long[] {1000, 1000};
    });
    int first = ((long[][]) heard.take()[2]).length;
    found("tasks_while_stalled", runTasks(spark));
    Thread.sleep(3200);
    found("messages_while_stalled", heard.size());
    answering.countDown();
    Object[] next = heard.take();
    found("rows_skipped_after_stall", (Long) next[1] - first);
    found("samples_after_stall", Arrays.stream((long[][]) next[2]).filter(row -> Row.type(row) == Row.SAMPLE).count());
    second.shutdown();
  }

  private static void lostDriver() throws Exception {
    List<Object[]> tried = new ArrayList<>();
    Outbox outbox = new Outbox("lost", message -> {
      tried.add((Object[]) message);
      throw new java.io.IOException("Connection refused");
    }, new Guard());
    for (int number = 0; number < 3 * Outbox.MOST_ROWS; number++) {
      outbox.add(Collections.singletonList(Row.of(Row.SAMPLE, 10L * number)));
    }
    outbox.send();
    long[][] kept = (long[][]) tried.get(0)[2];
    found("rows_kept_over_limit", kept.length - Outbox.MOST_ROWS);
    found("rows_kept_short_of_newest", 3 * Outbox.MOST_ROWS - 1 - kept[kept.length - 1][Row.UPTIME]);
    found("rows_misnumbered", kept[0][Row.UPTIME] - (Long) tried.get(0)[1]);
    executor(message -> {
      Thread.sleep(1500);
      throw new java.io.IOException("Connection refused");
    }).shutdown();
  }

  /** Two executors report, and nothing is due. The one that is lost goes into the log with no further turn. */
  private static void lostExecutor(JavaSparkContext spark) throws Exception {
    Set<Object> logged = Collections.synchronizedSet(new HashSet<>());
    spark.sc().addSparkListener(new SparkListener() {
      @Override
      public void onOtherEvent(SparkListenerEvent event) {
        if (event instanceof Observations) {
          ((Observations) event).hmtopBatches.forEach(batch -> logged.add(batch.get("id")));
        }
      }
    });
    Inbox inbox = new Inbox(new EventLog(spark.sc()), new LivePage());
    long[][] rows = {Row.of(Row.SAMPLE, 0)};
    inbox.receive(new Object[] {"calm", 0L, rows, new HashMap<>()});
    inbox.receive(new Object[] {"lost", 0L, rows, new HashMap<>()});
    spark.sc().listenerBus().waitUntilEmpty();
    inbox.removed("lost", "Command exited with code 137");
    spark.sc().listenerBus().waitUntilEmpty();
    found("calm_logged", logged.contains("calm") ? 1 : 0);
    found("lost_logged", logged.contains("lost") ? 1 : 0);
  }

  /** A listener hangs, and Spark's events come to fill its queue exactly. One of the plugin's would push one out. */
  private static void fullQueue(JavaSparkContext spark) throws Exception {
    CountDownLatch hung = new CountDownLatch(1), released = new CountDownLatch(1);
    AtomicInteger sparks = new AtomicInteger();
    List<Observations> observations = Collections.synchronizedList(new ArrayList<>());
    spark.sc().listenerBus().addToQueue(new SparkListener() {
      @Override
      public void onUnpersistRDD(SparkListenerUnpersistRDD event) {
        sparks.incrementAndGet();
        hung.countDown();
        try {
          released.await();
        } catch (InterruptedException stopping) {
          Thread.currentThread().interrupt();
        }
      }

      @Override
      public void onOtherEvent(SparkListenerEvent event) {
        if (event instanceof Observations && ((Observations) event).hmtopBatches.get(0).get("id").equals("flood")) {
          observations.add((Observations) event);
        }
      }
    }, "hanging");
    spark.sc().listenerBus().post(new SparkListenerUnpersistRDD(-1));
    hung.await();
    int capacity = spark.getConf().getInt("spark.scheduler.listenerbus.eventqueue.hanging.capacity", 0);
    EventLog log = new EventLog(spark.sc());
    Inbox inbox = new Inbox(log, new LivePage());
    int posted = 1;
    for (; posted <= capacity / 2; posted++) {
      spark.sc().listenerBus().post(new SparkListenerUnpersistRDD(-1));
    }
    long rows = 0;
    for (int message = 0; message < 2000; message++, rows += 100) {
      long[][] some = new long[100][];
      for (int i = 0; i < some.length; i++) {
        Arrays.fill(some[i] = Row.of(Row.SAMPLE, 0), 0, Row.STAGE, (rows + i) % 2 * 1000);
      }
      inbox.receive(new Object[] {"flood", rows, some, new HashMap<>()});
      log.hurry();
      inbox.write();
    }
    // Spark's own heartbeat may add one or two.
    for (; posted <= capacity - 5; posted++) {
      spark.sc().listenerBus().post(new SparkListenerUnpersistRDD(-1));
    }
    released.countDown();
    spark.sc().listenerBus().waitUntilEmpty();
    found("spark_events_dropped", posted - sparks.get());
    found("observations_in_full_queue", observations.size());
    for (int turn = 0; turn < 10; turn++) {
      inbox.write();
      spark.sc().listenerBus().waitUntilEmpty();
    }
    List<java.util.Map<String, Object>> last = observations.get(observations.size() - 1).hmtopBatches;
    found("oldest_row_logged", (Long) observations.get(0).hmtopBatches.get(0).get("first"));
    found("rows_after_last_batch_began", rows - (Long) last.get(last.size() - 1).get("first"));
  }

  /** A reply of no use is a fault on the executor, as is a message of no use on the driver. */
  private static void faultyPlugin(JavaSparkContext spark) throws Exception {
    CountDownLatch asked = new CountDownLatch(1);
    second = executor(message -> {
      asked.countDown();
      return new long[1];
    });
    asked.await();
    found("tasks_after_fault", runTasks(spark));
    second.shutdown();
    InDriver driver = new InDriver();
    driver.init(spark.sc(), null);
    driver.receive("hunter2");
    found("reply_after_fault", ((long[]) driver.receive("hunter2")).length);
  }
}
