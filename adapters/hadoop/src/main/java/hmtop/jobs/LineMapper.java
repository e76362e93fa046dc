package hmtop.jobs;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Mapper;

/** A mapper over generated lines that obeys the knobs. */
abstract class LineMapper<V> extends Mapper<LongWritable, Text, Text, V> {
  private Workload workload;

  abstract void emit(long number, Text line, Context context) throws IOException, InterruptedException;

  @Override
  protected void setup(Context context) throws IOException, InterruptedException {
    InputSplit split = context.getInputSplit();
    long records = split.getLength() / new Knobs(context.getConfiguration()).recordBytes();
    workload = new Workload(context, "map", records);
  }

  @Override
  protected void map(LongWritable number, Text line, Context context)
      throws IOException, InterruptedException {
    emit(number.get(), line, context);
    workload.record(line.getLength());
  }

  @Override
  protected void cleanup(Context context) {
    workload.close();
  }
}
