package hmtop.jobs;

/** Stretches a task's records over a given time by sleeping, so it can be watched at little cost in CPU. */
final class Pace {
  private static final double SHORTEST_SLEEP = 0.05;

  private final long started = System.nanoTime();
  private final double secondsPerRecord;

  Pace(double seconds, long records) {
    secondsPerRecord = seconds / Math.max(1, records);
  }

  void await(long record) {
    double early = record * secondsPerRecord - (System.nanoTime() - started) / 1e9;
    if (early >= SHORTEST_SLEEP) {
      sleep(early);
    }
  }

  static void sleep(double seconds) {
    try {
      Thread.sleep((long) (seconds * 1000));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
