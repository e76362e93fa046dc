package hmtop.jobs;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * Notes when a task passes each checkpoint, in {@code demo.probe.dir}/ATTEMPT.jsonl. With {@code
 * demo.probe.force}, it also collects the whole heap there and notes the live set. Checkpoints are counted in
 * records, so a forced run gives the truth for an unforced twin. tests/benchmarks/truth.py reads the files.
 */
final class Probe {
  private static final String LINE = "{\"phase\":\"%s\",\"records\":%d,\"t\":%.3f,\"used\":%d,\"live\":%d}%n";

  private static boolean collectedBefore;

  private final String file;
  private final boolean force;
  private final double hold;

  Probe(TaskAttemptContext context) {
    Configuration conf = context.getConfiguration();
    String folder = conf.get("demo.probe.dir");
    file = folder == null ? null : folder + "/" + context.getTaskAttemptID() + ".jsonl";
    Knobs knobs = new Knobs(conf);
    force = knobs.get("probe.force", 0) > 0;
    hold = knobs.get("probe.hold", 0);
  }

  void checkpoint(String phase, long records) {
    if (file == null) {
      return;
    }
    awaitBackgroundWork();
    long used = used();
    Long live = force ? liveSet() : null;
    String line = String.format(Locale.ROOT, LINE, phase, records, System.currentTimeMillis() / 1e3, used, live);
    try (OutputStream out = new FileOutputStream(file, true)) {
      out.write(line.getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    Pace.sleep(hold); // long enough for a sampler to see the heap as it is at the checkpoint
  }

  /** A spill or a merge that is half done would leave the twins with different heaps. */
  private static void awaitBackgroundWork() {
    Thread[] threads = new Thread[2 * Thread.activeCount()];
    int count = Thread.enumerate(threads);
    for (Thread thread : Arrays.copyOf(threads, count)) {
      boolean worker = thread.getName().equals("SpillThread") || thread.getName().startsWith("InMemoryMerger");
      while (worker && thread.isAlive() && thread.getState() != Thread.State.WAITING) {
        Pace.sleep(0.02);
      }
    }
  }

  private static long liveSet() {
    if (!collectedBefore) {
      // Start-up leaves a few MiB that only go once finalizers and cleaners have run.
      collectedBefore = true;
      System.gc();
      Pace.sleep(0.5);
    }
    System.gc();
    return used();
  }

  private static long used() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory();
  }
}
