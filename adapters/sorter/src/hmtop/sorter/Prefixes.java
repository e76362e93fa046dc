package hmtop.sorter;

import java.nio.ByteBuffer;
import org.apache.hadoop.io.WritableComparator;

/**
 * Reads keys as prefixes: positive numbers in the records' order. From its high bits down, a prefix has the
 * partition, as many bytes of the key as fit, padded with zeros, and how many the key has left. So a key
 * comes before a longer one that it begins, and equal prefixes show whether the keys are equal or go on.
 */
final class Prefixes {
  static final int ALL_EQUAL = -1;

  private static final int LENGTH_BITS = 4;
  private static final int KEY_BITS = 63 - LENGTH_BITS;

  /** Bytes of the key in a prefix. */
  final int width;

  private final SpillIndex index;
  private final KeyType type;
  private final byte[] data;
  private final ByteBuffer bigEndian;
  private final boolean partitioned;

  /** With one partition, it is for records that are known to share theirs. */
  Prefixes(SpillIndex index, int partitions) {
    this.index = index;
    type = index.type;
    data = index.data;
    bigEndian = ByteBuffer.wrap(data);
    partitioned = partitions > 1;
    width = (KEY_BITS - (32 - Integer.numberOfLeadingZeros(partitions - 1))) / 8;
  }

  /** Leaves out the first {@code depth} bytes, which the key must have. */
  long of(int record, int depth) {
    int entry = index.entry(record);
    long bytes;
    int left;
    if (type.isString()) {
      int start = type.skipLength(data, index.keyStart(entry)) + depth;
      left = index.keyEnd(entry) - start;
      int safe = Math.min(start, data.length - 8);
      bytes = bigEndian.getLong(safe) << 8 * (start - safe) & ~(-1L >>> 8 * Math.min(left, 7));
    } else {
      left = type.rankSize() - depth;
      bytes = type.rank(bigEndian, index.keyStart(entry)) << 8 * depth;
    }
    long partition = partitioned ? index.partition(entry) : 0;
    return (partition << 8 * width | bytes >>> 64 - 8 * width) << LENGTH_BITS | Math.min(left, width + 1);
  }

  /** Whether keys with this prefix have more bytes. */
  boolean goesOn(long prefix) {
    return (prefix & (1 << LENGTH_BITS) - 1) > width;
  }

  /**
   * A length, from {@code depth} up, to which all the records' keys are the same, or ALL_EQUAL. It gives up
   * once skipping the shared bytes would not save a round.
   */
  int shared(int from, int to, int depth) {
    if (!type.isString()) {
      return depth;
    }
    int model = index.entry(from);
    int first = type.skipLength(data, index.keyStart(model)) + depth;
    int whole = index.keyEnd(model) - first;
    int shared = whole;
    boolean alike = true;
    for (int record = to - 1; record > from; record--) {
      int entry = index.entry(record);
      int start = type.skipLength(data, index.keyStart(entry)) + depth;
      int left = index.keyEnd(entry) - start;
      shared = same(first, start, Math.min(shared, left));
      alike &= shared == whole && left == whole && index.partition(entry) == index.partition(model);
      if (!alike && shared < width) {
        return depth;
      }
      if ((to - record) % SpillIndex.AHEAD == 0) {
        index.fetchKeys(Math.max(from, record - SpillIndex.AHEAD), record, depth);
      }
    }
    return alike ? ALL_EQUAL : depth + shared;
  }

  private int same(int one, int other, int length) {
    if (WritableComparator.compareBytes(data, one, length, data, other, length) == 0) {
      return length;
    }
    int same = 0;
    while (data[one + same] == data[other + same]) {
      same++;
    }
    return same;
  }
}
