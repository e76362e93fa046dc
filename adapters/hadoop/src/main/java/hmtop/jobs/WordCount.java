package hmtop.jobs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Reducer;

/** Many small records: ten times as many come out of a map as go in. */
public final class WordCount {
  static void configure(Job job, boolean combine) {
    job.setMapperClass(Words.class);
    job.setReducerClass(Totals.class);
    job.setOutputValueClass(IntWritable.class);
    if (combine) {
      job.setCombinerClass(Subtotals.class);
    }
  }

  public static final class Words extends LineMapper<IntWritable> {
    private final IntWritable one = new IntWritable(1);
    private final Text word = new Text();

    @Override
    void emit(long number, Text line, Context context) throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        word.set(words.nextToken());
        context.write(word, one);
      }
    }
  }

  public static final class Subtotals extends Reducer<Text, IntWritable, Text, IntWritable> {
    /** Static, because each spill gets a new combiner. */
    private static final List<LeakedRecord> LEAKED = new ArrayList<>();

    private final IntWritable total = new IntWritable();
    private double leakPerValue;
    private double owed;

    @Override
    protected void setup(Context context) {
      leakPerValue = new Knobs(context.getConfiguration()).get("combine.leak", 0) * GeneratedInput.WORD_BYTES;
    }

    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      total.set(0);
      for (IntWritable count : counts) {
        total.set(total.get() + count.get());
        for (owed += leakPerValue; owed > 0; owed -= LeakedRecord.BYTES) {
          LEAKED.add(new LeakedRecord(count.get()));
        }
      }
      context.write(word, total);
    }
  }

  public static final class Totals extends Reducer<Text, IntWritable, Text, IntWritable> {
    private final IntWritable total = new IntWritable();
    private Workload workload;

    @Override
    protected void setup(Context context) throws IOException {
      Knobs knobs = new Knobs(context.getConfiguration());
      long values = knobs.jobRecords() * knobs.recordBytes() / GeneratedInput.WORD_BYTES;
      if (context.getConfiguration().get(Job.COMBINE_CLASS_ATTR) != null) {
        values = Math.min(values, (long) knobs.words() * knobs.maps());
      }
      workload = new Workload(context, "reduce", values / context.getNumReduceTasks());
    }

    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      total.set(0);
      for (IntWritable count : counts) {
        total.set(total.get() + count.get());
        workload.record(GeneratedInput.WORD_BYTES);
      }
      context.write(word, total);
    }

    @Override
    protected void cleanup(Context context) {
      workload.close();
    }
  }
}
