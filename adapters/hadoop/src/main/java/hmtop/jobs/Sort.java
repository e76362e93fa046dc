package hmtop.jobs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;

/** Sorts lines by their first word. The whole input goes through the shuffle. */
public final class Sort {
  /** Sorts after every generated word, so it comes late in its reducer. */
  private static final Text HOT_KEY = new Text("unknown");

  static void configure(Job job, boolean collect) {
    job.setMapperClass(ByFirstWord.class);
    job.setPartitionerClass(HotKeyFirst.class);
    job.setReducerClass(collect ? Collect.class : Copy.class);
    job.setOutputValueClass(Text.class);
  }

  public static final class ByFirstWord extends LineMapper<Text> {
    private final Text key = new Text();
    private final Text rest = new Text();
    private double hotShare;

    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      super.setup(context);
      hotShare = new Knobs(context.getConfiguration()).get("hot", 0);
    }

    @Override
    void emit(long number, Text line, Context context) throws IOException, InterruptedException {
      key.set(line.getBytes(), 0, GeneratedInput.WORD_BYTES);
      rest.set(line.getBytes(), key.getLength(), line.getLength() - key.getLength());
      context.write(number % 100 < hotShare * 100 ? HOT_KEY : key, rest);
    }
  }

  /** Hashes, but gives the hot key to reducer 0, so that tests know which one is skewed. */
  public static final class HotKeyFirst extends Partitioner<Text, Text> {
    @Override
    public int getPartition(Text key, Text value, int reducers) {
      return key.equals(HOT_KEY) ? 0 : (key.hashCode() & Integer.MAX_VALUE) % reducers;
    }
  }

  public static class Copy extends Reducer<Text, Text, Text, Text> {
    Workload workload;

    @Override
    protected void setup(Context context) throws IOException {
      long records = new Knobs(context.getConfiguration()).jobRecords();
      workload = new Workload(context, "reduce", records / context.getNumReduceTasks());
    }

    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      for (Text value : values) {
        context.write(key, value);
        workload.record(key.getLength() + value.getLength());
      }
    }

    @Override
    protected void cleanup(Context context) {
      workload.close();
    }
  }

  /** Holds all of a key's values at once, as a naive join or median does. */
  public static final class Collect extends Copy {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      List<Text> group = new ArrayList<>();
      for (Text value : values) {
        group.add(new Text(value));
        workload.record(key.getLength() + value.getLength());
      }
      context.write(key, group.get(group.size() / 2));
    }
  }
}
