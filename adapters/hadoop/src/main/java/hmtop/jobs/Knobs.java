package hmtop.jobs;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * The {@code demo.*} settings, which docs/demo.md lists.
 *
 * <p>A value may be a list, such as {@code 0,0,5}, which is dealt out to the tasks by number. One job can then
 * hold healthy and faulty tasks, and they share the cost of an application master.
 */
final class Knobs {
  static final int MIB = 1 << 20;

  private final Configuration conf;
  private final int task;

  Knobs(Configuration conf) {
    this(conf, conf.getInt(MRJobConfig.TASK_PARTITION, 0));
  }

  Knobs(Configuration conf, int task) {
    this.conf = conf;
    this.task = task;
  }

  double get(String name, double fallback) {
    String[] values = conf.getTrimmedStrings("demo." + name);
    return values.length == 0 ? fallback : Double.parseDouble(values[task % values.length]);
  }

  long bytes(String name) {
    return (long) (get(name + ".mb", 0) * MIB);
  }

  int maps() {
    return (int) get("maps", 1);
  }

  int recordBytes() {
    return (int) get("record.bytes", 100);
  }

  int words() {
    return (int) get("words", 50_000);
  }

  long mapRecords() {
    return (long) (get("input.mb", 16) * MIB) / recordBytes();
  }

  /** The input records of all maps. */
  long jobRecords() {
    long records = 0;
    for (int map = 0; map < maps(); map++) {
      records += new Knobs(conf, map).mapRecords();
    }
    return records;
  }
}
