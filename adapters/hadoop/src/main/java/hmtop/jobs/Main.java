package hmtop.jobs;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.util.GenericOptionsParser;

/** {@code Main [-D KEY=VALUE]... PROGRAM} runs one job, and exits 0 if it succeeds. */
public final class Main {
  public static void main(String[] arguments) throws Exception {
    GenericOptionsParser options = new GenericOptionsParser(new Configuration(), arguments);
    Job job = Job.getInstance(options.getConfiguration());
    job.setInputFormatClass(GeneratedInput.class);
    job.setOutputFormatClass(DiscardedOutput.class);
    job.setOutputKeyClass(Text.class);
    configure(job, options.getRemainingArgs()[0]);
    job.submit();
    // One write: an older JDK's println makes two, and a log line on the same file can come between them.
    System.out.print(job.getJobID() + "\n");
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  private static void configure(Job job, String program) {
    switch (program) {
      case "count":
      case "count-combine":
        WordCount.configure(job, program.equals("count-combine"));
        break;
      case "sort":
      case "collect":
        Sort.configure(job, program.equals("collect"));
        break;
      default:
        throw new IllegalArgumentException("no such program: " + program);
    }
  }
}
