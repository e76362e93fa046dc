package hmtop.jobs;

import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/**
 * Pacing and checkpoints in the map's merge and in the shuffle, where no user code runs. A log appender is
 * called on the thread that logs, so it can stop the framework at a known step.
 */
final class FrameworkHooks extends AppenderSkeleton {
  private static final String[] MAP_LOGGERS = {"org.apache.hadoop.mapred.Merger"};
  private static final String[] REDUCE_LOGGERS = {
    "org.apache.hadoop.mapreduce.task.reduce.InMemoryMapOutput",
    "org.apache.hadoop.mapreduce.task.reduce.OnDiskMapOutput",
  };

  private final Probe probe;
  private final boolean map;
  private final double secondsPerSegment;
  private int segments;
  private boolean merging;

  private FrameworkHooks(TaskAttemptContext context) {
    Knobs knobs = new Knobs(context.getConfiguration());
    probe = new Probe(context);
    map = context.getTaskAttemptID().getTaskType() == TaskType.MAP;
    secondsPerSegment = knobs.get("shuffle.seconds", 0) / knobs.maps();
    setName("hmtop");
  }

  static void install(TaskAttemptContext context) {
    FrameworkHooks hooks = new FrameworkHooks(context);
    // A local or uber JVM still has the hooks of its last task.
    for (String[] names : new String[][] {MAP_LOGGERS, REDUCE_LOGGERS}) {
      for (String name : names) {
        Logger.getLogger(name).removeAppender(hooks.getName());
      }
    }
    for (String name : hooks.map ? MAP_LOGGERS : REDUCE_LOGGERS) {
      Logger.getLogger(name).addAppender(hooks);
    }
  }

  @Override
  protected void append(LoggingEvent event) {
    String message = event.getRenderedMessage();
    if (map && !merging && message.startsWith("Down to the last merge-pass")) {
      merging = true;
      probe.checkpoint("merge", 0);
    } else if (!map && message.startsWith("Read ")) {
      Pace.sleep(secondsPerSegment);
      probe.checkpoint("shuffle_sort", ++segments);
    }
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {}
}
