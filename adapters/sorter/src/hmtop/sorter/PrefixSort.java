package hmtop.sorter;

import java.util.Random;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;

/** The sort of one spill: by partition and the keys' first bytes, and then each tie by the next bytes. */
final class PrefixSort {
  /** So few are quicker to compare. */
  private static final int FEW_RECORDS = 3;

  private static final int FEW_KEYS = 8;
  /** After this many rounds that did not halve a tie, the comparator settles it. */
  private static final int MOST_STALLS = 6;

  private final SpillIndex index;
  private final Workspace workspace;
  private final Progressable task;
  private final Prefixes withinPartition;
  private final QuickSort byComparator = new QuickSort();

  PrefixSort(SpillIndex index, Workspace workspace, Progressable task) {
    this.index = index;
    this.workspace = workspace;
    this.task = task;
    withinPartition = new Prefixes(index, 1);
  }

  void sort(int from, int to) {
    if (hasFewKeys(from, to)) {
      byComparator.sort(index.buffer, from, to, task);
    } else {
      sort(new Prefixes(index, index.partitions), from, to, 0, 0);
    }
  }

  /** By a sample. QuickSort sets aside all that equal its pivot, so it then needs only a few passes. */
  private boolean hasFewKeys(int from, int to) {
    Random random = new Random(to - from);
    int[] distinct = new int[FEW_KEYS + 1];
    int count = 0;
    for (int tries = 0; tries < 8 * FEW_KEYS && count <= FEW_KEYS; tries++) {
      distinct[count] = from + random.nextInt(to - from);
      int equal = 0;
      while (index.buffer.compare(distinct[equal], distinct[count]) != 0) {
        equal++;
      }
      count += equal == count ? 1 : 0;
    }
    return count <= FEW_KEYS;
  }

  /** The keys are the same for {@code known} bytes. */
  private void sort(Prefixes prefixes, int from, int to, int known, int stalls) {
    if (to - from < 2) {
      return;
    }
    if (to - from <= FEW_RECORDS || stalls > MOST_STALLS) {
      byComparator.sort(index.buffer, from, to, task);
      return;
    }
    int depth = prefixes.shared(from, to, known);
    if (depth == Prefixes.ALL_EQUAL) {
      return;
    }
    if (to - from <= workspace.capacity) {
      sortNatively(prefixes, from, to - from, depth, stalls);
      return;
    }
    Buckets buckets = new Buckets(index, prefixes, from, to, depth);
    for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
      int start = buckets.bounds[bucket];
      int end = buckets.bounds[bucket + 1];
      int stalled = end - start > (to - from) / 2 ? stalls + 1 : stalls;
      long prefix = buckets.onlyPrefix(bucket);
      if (prefix < 0) {
        sort(prefixes, start, end, depth, stalled);
      } else if (prefixes.goesOn(prefix)) {
        sort(withinPartition, start, end, depth + prefixes.width, stalled);
      }
      if (task != null) {
        task.progress();
      }
    }
  }

  /** A tie is sorted at the start of the workspace, where it overwrites only prefixes that are done with. */
  private void sortNatively(Prefixes prefixes, int from, int count, int depth, int stalls) {
    if (readPrefixes(prefixes, from, count, depth)) {
      workspace.sort(index, from, count);
    }
    for (int start = nextTie(0, count), end; start < count; start = nextTie(end, count)) {
      long prefix = workspace.prefix(start);
      end = endOfTie(start, count);
      if (prefixes.goesOn(prefix)) {
        int stalled = end - start > count / 2 ? stalls + 1 : stalls;
        sort(withinPartition, from + start, from + end, depth + prefixes.width, stalled);
      }
    }
  }

  /** Returns whether any is out of order. */
  private boolean readPrefixes(Prefixes prefixes, int from, int count, int depth) {
    long falls = 0;
    long last = 0;
    for (int place = 0; place < count; place++) {
      if (place % SpillIndex.AHEAD == 0) {
        index.fetchKeys(from + place, from + Math.min(count, place + SpillIndex.AHEAD), depth);
      }
      long prefix = prefixes.of(from + place, depth);
      workspace.setPrefix(place, prefix);
      falls |= prefix - last;
      last = prefix;
    }
    return falls < 0;
  }

  private int nextTie(int from, int count) {
    for (int place = from; place + 1 < count; place++) {
      if (workspace.prefix(place) == workspace.prefix(place + 1)) {
        return place;
      }
    }
    return count;
  }

  private int endOfTie(int start, int count) {
    int end = start + 2;
    while (end < count && workspace.prefix(end) == workspace.prefix(start)) {
      end++;
    }
    return end;
  }
}
