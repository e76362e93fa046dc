package hmtop.sorter;

import java.util.Arrays;
import java.util.Random;

/**
 * Deals records into ranges of prefixes, in place, so that the workspace need not grow with the spill. The
 * ranges are cut at splitters from a sample. Each splitter has a bucket of its own, at an odd place, so a
 * frequent prefix swamps no other.
 */
final class Buckets {
  private static final int SPLITTERS = 127;
  private static final int SAMPLES_EACH = 8;
  static final int COUNT = 2 * SPLITTERS + 1;

  /** Bucket b is from bounds[b] to bounds[b + 1]. */
  final int[] bounds = new int[COUNT + 1];

  private final long[] splitters = new long[SPLITTERS + 1];
  private final SpillIndex index;

  Buckets(SpillIndex index, Prefixes prefixes, int from, int to, int depth) {
    this.index = index;
    chooseSplitters(prefixes, from, to, depth);
    try {
      for (int record = from; record < to; record++) {
        tag(record, prefixes.of(record, depth));
      }
      bounds[0] = from;
      for (int bucket = 0; bucket < COUNT; bucket++) {
        bounds[bucket + 1] += bounds[bucket];
      }
      move();
    } finally {
      for (int record = from; record < to; record++) {
        index.setTag(record, 0);
      }
    }
  }

  /** The one prefix of a splitter's bucket, or else -1. */
  long onlyPrefix(int bucket) {
    return bucket % 2 == 1 ? splitters[bucket / 2] : -1;
  }

  /** The seed is fixed, so that a task that runs again writes the same output. */
  private void chooseSplitters(Prefixes prefixes, int from, int to, int depth) {
    Random random = new Random(to - from);
    long[] sample = new long[(SPLITTERS + 1) * SAMPLES_EACH];
    for (int i = 0; i < sample.length; i++) {
      sample[i] = prefixes.of(from + random.nextInt(to - from), depth);
    }
    Arrays.sort(sample);
    for (int i = 0; i < SPLITTERS; i++) {
      splitters[i] = sample[(i + 1) * SAMPLES_EACH];
    }
    splitters[SPLITTERS] = Long.MAX_VALUE;
  }

  /** The search goes by sign bits, since half of its branches would be mispredicted. */
  private void tag(int record, long prefix) {
    int below = 0;
    for (int step = (SPLITTERS + 1) / 2; step > 0; step >>= 1) {
      below += step & (int) (splitters[below + step - 1] - prefix >> 63);
    }
    int bucket = 2 * below + 1 + (int) (prefix - splitters[below] >> 63);
    index.setTag(record, bucket);
    bounds[bucket + 1]++;
  }

  /** Each swap puts one record in its place. The other is left for the next sweep, so swaps overlap. */
  private void move() {
    int[] next = Arrays.copyOf(bounds, COUNT);
    for (boolean more = true; more; ) {
      more = false;
      for (int bucket = 0; bucket < COUNT; bucket++) {
        sweep(next, next[bucket], bounds[bucket + 1]);
        more |= next[bucket] < bounds[bucket + 1];
      }
    }
  }

  private void sweep(int[] next, int from, int to) {
    for (int record = from; record < to; record++) {
      int place = next[index.tag(record)]++;
      if (place != record) {
        index.buffer.swap(record, place);
      }
    }
  }
}
