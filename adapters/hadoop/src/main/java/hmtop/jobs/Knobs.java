package hmtop.jobs;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * The {@code demo.*} settings, with their defaults. SIDE is {@code map} or {@code reduce}, and a ratio is bytes for
 * each byte of the task's input.
 *
 * <pre>
 * - demo.maps (1): Map tasks.
 * - demo.input.mb (16): Input of each map.
 * - demo.record.bytes (100): Length of a line.
 * - demo.words (50,000): Size of the vocabulary.
 * - demo.hot (0): Share of a sort's lines that have one key, which goes to reducer 0.
 * - demo.SIDE.seconds, demo.shuffle.seconds (0): Sleep so that the phase takes this long.
 * - demo.SIDE.leak, demo.combine.leak (0): Ratio kept for ever, as hmtop.jobs.LeakedRecord.
 * - demo.SIDE.dictionary.mb (0): Loaded in setup().
 * - demo.SIDE.garbage (0): Ratio allocated and dropped.
 * - demo.SIDE.window.mb (0): How much of the newest garbage stays reachable, and so may be promoted.
 * - demo.SIDE.direct (0): Ratio kept in direct buffers.
 * - demo.SIDE.child (0): Ratio piped to a child process that keeps it.
 * - demo.SIDE.gc.mb (0): Call System.gc() after each such amount of input.
 * - demo.probe.dir: Note each checkpoint in a file here.
 * - demo.probe.force (0): With 1, collect the whole heap at each checkpoint and note the live set.
 * - demo.probe.checkpoints, demo.probe.hold (10, 0): Checkpoints in a map or reduce, and seconds to
 *   wait at each.
 * </pre>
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
