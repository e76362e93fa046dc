package hmtop.spark;

import java.util.Collections;

/** A healthy program that needs far more heap in its last stage than in all the time before. */
final class Peaks {
  private static volatile Object held;

  /**
   * After a light stage of {@code seconds}, one task holds {@code peak} MiB in arrays of {@code piece} KiB for
   * {@code millis}. It then collects them, so that no later reading shows them as garbage.
   */
  static void peak(Work work) {
    work.lines().count();
    int mib = work.number("peak", 1024);
    int piece = work.number("piece", mib * 1024);
    int millis = work.number("millis", 300);
    long lasted = work.context.parallelize(Collections.singletonList(0), 1).map(nothing -> {
      long began = System.currentTimeMillis();
      hold(mib * 1024 / piece, piece);
      Work.sleep(millis);
      held = null;
      System.gc();
      return System.currentTimeMillis() - began;
    }).first();
    System.out.println("the peak lasted " + lasted + " ms");
    work.lines(1, 2).count();
  }

  private static void hold(int pieces, int kib) {
    held = new long[pieces][kib * 128];
  }
}
