package hmtop.sorter;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * {@code CountJob [OPTIONS] IN OUT [combine]} sums the record numbers of each key. Each line of IN is a map's
 * {@code SHAPE COUNT}.
 */
public final class CountJob {
  public static void main(String[] arguments) throws Exception {
    GenericOptionsParser options = new GenericOptionsParser(new Configuration(), arguments);
    String[] rest = options.getRemainingArgs();
    Job job = Job.getInstance(options.getConfiguration());
    job.setJarByClass(CountJob.class);
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.addInputPath(job, new Path(rest[0]));
    FileOutputFormat.setOutputPath(job, new Path(rest[1]));
    job.setMapperClass(Generate.class);
    if (rest.length > 2) {
      job.setCombinerClass(LongSumReducer.class);
    }
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  public static final class Generate extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] words = line.toString().split(" ");
      Keys keys = new Keys(words[0], offset.get());
      Text key = new Text();
      LongWritable value = new LongWritable();
      for (long left = Long.parseLong(words[1]); left > 0; left--) {
        keys.next(key);
        value.set(left);
        context.write(key, value);
      }
    }
  }
}
