package hmtop.jobs;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Lines of random words, made as they are read. A task's lines are the same in every run. */
public final class GeneratedInput extends InputFormat<LongWritable, Text> {
  /** With the space that follows it. */
  static final int WORD_BYTES = 10;

  @Override
  public List<InputSplit> getSplits(JobContext job) {
    List<InputSplit> splits = new ArrayList<>();
    for (int map = 0; map < new Knobs(job.getConfiguration()).maps(); map++) {
      Knobs knobs = new Knobs(job.getConfiguration(), map);
      Path name = new Path("file:/generated/part-" + map);
      splits.add(new FileSplit(name, 0, knobs.mapRecords() * knobs.recordBytes(), new String[0]));
    }
    return splits;
  }

  @Override
  public RecordReader<LongWritable, Text> createRecordReader(InputSplit split, TaskAttemptContext task) {
    return new Lines();
  }

  private static final class Lines extends RecordReader<LongWritable, Text> {
    private final LongWritable number = new LongWritable();
    private final Text line = new Text();
    private SplittableRandom random;
    private byte[] letters;
    private long records;
    private int words;

    @Override
    public void initialize(InputSplit split, TaskAttemptContext task) {
      Knobs knobs = new Knobs(task.getConfiguration());
      random = new SplittableRandom(task.getTaskAttemptID().getTaskID().getId());
      letters = new byte[knobs.recordBytes()];
      records = ((FileSplit) split).getLength() / letters.length;
      words = knobs.words();
    }

    @Override
    public boolean nextKeyValue() {
      if (number.get() == records) {
        return false;
      }
      for (int start = 0; start < letters.length; start += WORD_BYTES) {
        spell(random.nextInt(words), start);
      }
      number.set(number.get() + 1);
      line.set(letters);
      return true;
    }

    /** Spreads the vocabulary evenly over the letters a to p. */
    private void spell(int word, int start) {
      long bits = word * 0x9E3779B97F4A7C15L;
      int last = Math.min(start + WORD_BYTES, letters.length) - 1;
      for (int at = start; at < last; at++, bits <<= 4) {
        letters[at] = (byte) ('a' + (bits >>> 60));
      }
      letters[last] = ' ';
    }

    @Override
    public LongWritable getCurrentKey() {
      return number;
    }

    @Override
    public Text getCurrentValue() {
      return line;
    }

    @Override
    public float getProgress() {
      return records == 0 ? 1 : (float) number.get() / records;
    }

    @Override
    public void close() {}
  }
}
