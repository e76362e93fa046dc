package hmtop.jobs;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * Notes when a task passes each checkpoint, in {@code demo.probe.dir}/ATTEMPT.jsonl. With {@code
 * demo.probe.force}, it also collects the whole heap there and notes the live set. Checkpoints are counted in
 * records, so a forced run gives the truth for an unforced twin. tests/benchmarks/truth.py reads the files.
 */
final class Probe {
  private final String file;
  private final boolean force;
  private final double hold;

  Probe(TaskAttemptContext context) {
    Configuration conf = context.getConfiguration();
    String folder = conf.get("demo.probe.dir");
    file = folder == null ? null : folder + "/" + context.getTaskAttemptID() + ".jsonl";
    force = conf.getBoolean("demo.probe.force", false);
    hold = new Knobs(conf).get("probe.hold", 0);
  }

  void checkpoint(String phase, long records) {
    if (file == null) {
      return;
    }
    Long live = force ? liveSet() : null;
    double now = System.currentTimeMillis() / 1000.0;
    String line =
        "{\"phase\":\"" + phase + "\",\"records\":" + records + ",\"t\":" + now + ",\"live\":" + live + "}\n";
    try (OutputStream out = new FileOutputStream(file, true)) {
      out.write(line.getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    Pace.sleep(hold); // long enough for a sampler to see the heap as it is at the checkpoint
  }

  private static long liveSet() {
    Runtime runtime = Runtime.getRuntime();
    System.gc();
    return runtime.totalMemory() - runtime.freeMemory();
  }
}
