package hmtop.plugin;

/**
 * The columns of format 1, which hmtop/engines/spark/plugin/rows.py reads. A row is a long[], with its type last.
 * Columns may be added at the end, and never moved. Those that change most come first, which keeps rows short.
 */
final class Row {
  static final int VERSION = 1;
  static final long MISSING = -1;
  static final int SAMPLE = 0, COLLECTION = 1, TYPES = 4;

  /** Of both types. Moments are hundredths of a second since the JVM started. */
  static final int UPTIME = 0;

  /** A sample. What Spark holds, and its running tasks, are the most since the sample before. */
  static final int EDEN = 1, RSS = 2, SURVIVOR = 3, OLD = 4, YOUNG_COUNT = 5, YOUNG_MILLIS = 6, EXECUTION = 7,
      TASKS_ENDED = 8, OLDEST_TASK = 9, METASPACE = 10, STORAGE = 11, EDEN_COMMITTED = 12, SURVIVOR_COMMITTED = 13,
      OLD_COMMITTED = 14, VSIZE = 15, LARGEST_READ = 16, MEDIAN_READ = 17, CONCURRENT_COUNT = 18, CONCURRENT_MILLIS = 19,
      FULL_COUNT = 20, FULL_MILLIS = 21, CHILDREN_RSS = 22, TASKS_RUNNING = 23, THREADS = 24, DIRECT = 25, STAGE = 26,
      TASK_EXECUTION = 27, SPILLS = 28, BROADCASTS = 29, LARGEST_BROADCAST = 30, UNBUILT_BROADCAST = 31,
      OFF_HEAP_EXECUTION = 32, OFF_HEAP_STORAGE = 33, STAGE_SHUFFLES = 34, PYTHON = 35;

  /** A collection. It stands for COUNT of its kind, of which it is the last, and BEFORE is their highest. */
  static final int BEFORE = 1, YOUNG_AFTER = 2, OLD_AFTER = 3, PAUSE_MILLIS = 4, COUNT = 5, KIND = 6, ALLOCATED = 7;
  static final int YOUNG = 0, FULL = 1, REQUESTED_FULL = 2, CYCLE = 3;

  private Row() {}

  static long[] of(int type, long uptimeMillis) {
    long[] row = new long[(type == SAMPLE ? PYTHON : ALLOCATED) + 2];
    row[UPTIME] = uptimeMillis / 10;
    row[row.length - 1] = type;
    return row;
  }

  static int type(long[] row) {
    return (int) row[row.length - 1];
  }

  /** Sizes are in units of 64 KiB, rounded up. */
  static long size(long bytes) {
    return bytes < 0 ? MISSING : (bytes + 0xffff) >> 16;
  }
}
