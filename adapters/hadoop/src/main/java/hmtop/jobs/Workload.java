package hmtop.jobs;

import java.io.IOException;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** What every mapper and reducer here does around its records: habits, pacing and checkpoints. */
final class Workload {
  private final String phase;
  private final Probe probe;
  private final Habits habits;
  private final Pace pace;
  private final long stride;
  private long records;
  private long bytes;

  /** {@code expected} is about how many records will come. It must not depend on timing. */
  Workload(TaskAttemptContext context, String side, long expected) throws IOException {
    Knobs knobs = new Knobs(context.getConfiguration());
    boolean map = side.equals("map");
    phase = map ? "map_spill" : "reduce";
    probe = new Probe(context);
    habits = new Habits(knobs, side);
    probe.checkpoint(map ? "setup" : phase, 0);
    pace = new Pace(knobs.get(side + ".seconds", 0), expected);
    stride = Math.max(1, (long) (expected / knobs.get("probe.checkpoints", 10)));
  }

  void record(int length) throws IOException {
    bytes += length;
    habits.advance(bytes);
    if (++records % 32 == 0) {
      pace.await(records);
    }
    if (records % stride == 0) {
      probe.checkpoint(phase, records);
    }
  }

  void close() {
    habits.close();
  }
}
