package hmtop.jobs;

import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** Writes nothing, so a demo can run all day. It is also a job's only code that runs before the shuffle. */
public final class DiscardedOutput<K, V> extends NullOutputFormat<K, V> {
  @Override
  public OutputCommitter getOutputCommitter(TaskAttemptContext context) {
    // The application master asks for a committer too.
    if (context.getConfiguration().get(MRJobConfig.TASK_PARTITION) != null) {
      FrameworkHooks.install(context);
    }
    return super.getOutputCommitter(context);
  }
}
