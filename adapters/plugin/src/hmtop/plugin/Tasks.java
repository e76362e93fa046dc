package hmtop.plugin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;

/** The tasks that run in this JVM. Their threads only leave a few numbers here, and take no lock of the sampler's. */
final class Tasks {
  private static final int COMPARED = 32;

  private final Map<Thread, Task> running = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<Task> latest = new AtomicReferenceArray<>(COMPARED);
  private final AtomicLong ended = new AtomicLong(), endedSpills = new AtomicLong();
  private volatile int stage = -1;
  /** The rest is the sampler's, and covers the time since its last sample. */
  private int mostRunning;
  private long oldest, spills;
  private Task largestReader;

  private static final class Task {
    final int stage;
    final long started = Guard.millis();
    volatile TaskMetrics metrics;
    volatile long read, execution;
    volatile boolean spilled, shuffled;

    Task(TaskContext context) {
      stage = context.stageId();
      metrics = context.taskMetrics();
    }

    void refresh() {
      TaskMetrics now = metrics;
      if (now != null) {
        now.mergeShuffleReadMetrics(); // as Spark's heartbeat does
        read = now.shuffleReadMetrics().totalBytesRead();
        execution = now.peakExecutionMemory();
        shuffled = read > 0 || now.shuffleWriteMetrics().bytesWritten() > 0;
        spilled = now.memoryBytesSpilled() > 0;
      }
    }
  }

  void start() {
    Task task = new Task(TaskContext.get());
    running.put(Thread.currentThread(), task);
    stage = task.stage;
  }

  void end(boolean succeeded) {
    Task task = running.remove(Thread.currentThread());
    if (task != null) {
      task.refresh();
      task.metrics = null; // they hold the user's accumulators
      endedSpills.addAndGet(task.spilled ? 1 : 0);
      if (succeeded) {
        latest.set((int) (ended.getAndIncrement() % COMPARED), task);
      }
    }
  }

  void look(long uptime) {
    long now = Guard.millis(), spilled = endedSpills.get();
    int count = 0;
    for (Task task : running.values()) {
      task.refresh();
      count++;
      spilled += task.spilled ? 1 : 0;
      long started = uptime - (now - task.started);
      oldest = oldest == 0 ? started : Math.min(oldest, started);
      if (task.read > (largestReader == null ? 0 : largestReader.read)) {
        largestReader = task;
      }
    }
    mostRunning = Math.max(mostRunning, count);
    spills = Math.max(spills, spilled);
  }

  void fill(long[] row) {
    List<Task> peers = new ArrayList<>(running.values());
    row[Row.TASK_EXECUTION] = Row.MISSING;
    for (int i = 0; i < COMPARED && latest.get(i) != null; i++) {
      Task task = latest.get(i);
      peers.add(task);
      if (task.stage == stage) {
        row[Row.TASK_EXECUTION] = Math.max(row[Row.TASK_EXECUTION], Row.size(task.execution));
        row[Row.STAGE_SHUFFLES] |= task.shuffled ? 1 : 0;
      }
    }
    if (largestReader != null) {
      List<Long> reads = new ArrayList<>();
      for (Task task : peers) {
        if (task != largestReader && task.stage == largestReader.stage && task.read > 0) {
          reads.add(task.read);
        }
      }
      Collections.sort(reads);
      row[Row.LARGEST_READ] = Row.size(largestReader.read);
      row[Row.MEDIAN_READ] = reads.isEmpty() ? 0 : Row.size(reads.get((reads.size() - 1) / 2));
    }
    row[Row.STAGE] = stage;
    row[Row.TASKS_ENDED] = ended.get();
    row[Row.TASKS_RUNNING] = mostRunning;
    row[Row.OLDEST_TASK] = oldest / 100 * 10; // coarse, so that two clocks' jitter is no change
    row[Row.SPILLS] = spills;
    mostRunning = 0;
    oldest = 0;
    largestReader = null;
  }
}
