package hmtop.plugin;

import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;

/** The thread that takes a JVM's samples: by the clock, and at once when memory gets tight. */
final class Sampler {
  private static final long LEAST_INTERVAL = 100;
  private static final long LAST_WORDS = 1000;
  private static final int MOST_FLAGS = 60;
  private static final String WATCH_PYTHON = "spark.hmtop.python";

  final Tasks tasks = new Tasks();
  private final Guard guard;
  private final Outbox outbox;
  private final SparkEnv env = SparkEnv.get();
  private final RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
  private final AtomicReference<Map<String, Object>> error = new AtomicReference<>();
  private final HighWater heapLevel = new HighWater(0.6, 0.04), containerLevel = new HighWater(0.85, 0.02);
  private volatile Thread thread;
  private Thread sender;
  private volatile boolean ending, failed, pythonGrows;

  private Heap heap;
  private GcListener collections;
  private ProcessMemory process;
  private PythonProbe python;
  private SparkMemory spark;
  private long sampledAt, step = 1000;
  private boolean urgent;

  Sampler(String id, Outbox.Driver driver, Guard guard) {
    this.guard = guard;
    outbox = new Outbox(id, driver, guard);
  }

  void start() {
    sender = guard.repeat("hmtop-sender", outbox::send, () -> {});
    thread = guard.repeat("hmtop-sampler", this::turn, this::close);
  }

  /** Takes a last sample, and gives the driver a moment to confirm it. */
  void stop() throws InterruptedException {
    ending = true;
    wake();
    if (sender != null) {
      sender.join(LAST_WORDS);
    }
    guard.switchOff();
    wake();
  }

  void ranOutOfMemory(Map<String, Object> thrown) {
    if (!failed) { // the first tells the story, and thousands of tasks may fail alike
      thrown.put("uptime", runtime.getUptime() / 10);
      error.compareAndSet(null, thrown);
      failed = true;
      wake();
    }
  }

  private void hurry() {
    pythonGrows = true;
    wake();
  }

  private void wake() {
    LockSupport.unpark(thread);
  }

  /** Each collection also brings a turn, so that what Spark held then is known. */
  private void turn() {
    long pause = 500; // if this turn comes to nothing
    try {
      if (spark == null) {
        if (env.memoryManager() == null) {
          return; // Spark 4's driver starts its plugins first
        }
        open();
      }
      spark.look();
      tasks.look(runtime.getUptime());
      urgent |= heapLevel.rises(collections.mostLeft(), heap.limit) || error.get() != null || pythonGrows;
      if (ending || untilDue() <= 0) {
        sample();
      }
      pause = untilDue();
    } finally {
      LockSupport.parkNanos(pause * 1_000_000);
    }
  }

  /** A reader takes a sudden long step for a gap, so steps lengthen by degrees. */
  private long untilDue() {
    long wanted = urgent ? LEAST_INTERVAL : Math.min(outbox.interval, 2 * step + 1000);
    return sampledAt + wanted - runtime.getUptime();
  }

  private void open() {
    heap = new Heap();
    process = new ProcessMemory(heap.limit, heap.collector.equals("zgc"));
    heap.readCountersOf(process.pid);
    collections = collections == null ? new GcListener(heap, guard, this::wake) : collections;
    SparkMemory memory = new SparkMemory(env);
    Map<String, Object> description = new LinkedHashMap<>();
    description.put("started", runtime.getStartTime());
    description.put("java", System.getProperty("java.version"));
    description.put("cpus", Runtime.getRuntime().availableProcessors());
    description.put("flags", flags());
    description.put("unified", memory.unified());
    heap.describe(description);
    process.describe(description);
    outbox.note(Outbox.DESCRIPTION, description);
    python = python == null ? new PythonProbe(process, this::hurry) : python;
    sampledAt = runtime.getUptime() - step;
    spark = memory;
    if (process.pid > 0 && !env.conf().get(WATCH_PYTHON, "").trim().equalsIgnoreCase("false")) {
      python.start();
    }
  }

  /** Only switches and numbers, since any other option may hold a secret. */
  private List<String> flags() {
    Pattern plain = Pattern.compile("-X(mx|ms|mn|ss)\\d+\\w?|-XX:[+-](Use|Z|Always)\\w+|-XX:\\w+=[\\d.]+[kKmMgG]?");
    List<String> flags = new ArrayList<>();
    for (String flag : runtime.getInputArguments()) {
      if (flags.size() < MOST_FLAGS && plain.matcher(flag).matches()) {
        flags.add(flag);
      }
    }
    return flags;
  }

  private void sample() {
    boolean last = ending;
    long[] row = Row.of(Row.SAMPLE, 0);
    spark.fill(row);
    tasks.fill(row);
    collections.catchUp();
    heap.fill(row);
    long now = runtime.getUptime();
    List<long[]> rows = collections.take();
    row[Row.UPTIME] = now / 10;
    process.fill(row);
    pythonGrows = false;
    row[Row.PYTHON] = Row.size(python.take());
    rows.add(row);
    step = now - sampledAt;
    sampledAt = now;
    Map<String, Object> thrown = error.getAndSet(null);
    if (thrown != null) {
      outbox.note(Outbox.ERROR, thrown);
    }
    String growth = python.growth.getAndSet(null);
    if (growth != null) {
      outbox.attach(Outbox.PYTHON, growth);
    }
    if (containerLevel.rises(row[Row.RSS] << 16, process.expectedLimit) || urgent) {
      outbox.note(Outbox.URGENT, now);
    }
    if (last) {
      outbox.note(Outbox.END, true);
    }
    urgent = false;
    outbox.add(rows);
  }

  private void close() throws Exception {
    outbox.close();
    if (python != null) {
      python.close();
    }
    if (collections != null) {
      collections.close();
      heap.close();
    }
  }

  /** Says when a space is fuller than it has lately been. One that stays full is no news, or it would flood the driver. */
  private static final class HighWater {
    private static final double EBB_A_MILLISECOND = 0.04 / 60_000;

    private final double from, step;
    private double high;
    private long highAt = Guard.millis();

    HighWater(double from, double step) {
      this.from = from;
      this.step = step;
    }

    boolean rises(long used, long limit) {
      double level = limit > 0 ? (double) used / limit : 0;
      long now = Guard.millis();
      if (level < from || level < high - (now - highAt) * EBB_A_MILLISECOND + step) {
        return false;
      }
      high = level;
      highAt = now;
      return true;
    }
  }
}
