package hmtop.sorter;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.hadoop.util.IndexedSortable;

/**
 * The index of Hadoop's MapOutputBuffer: an entry of four ints for each record, in the same circular array as
 * the keys. A record's number may be past the array's end, and then wraps around. A key never wraps.
 */
final class SpillIndex {
  private static final String BUFFER = "org.apache.hadoop.mapred.MapTask$MapOutputBuffer";
  private static final int VALSTART = 0;
  private static final int KEYSTART = 4;
  private static final int PARTITION = 8;
  private static final int METASIZE = 16;
  /** The high byte of the partition, which is free. */
  private static final int TAG = PARTITION + (ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? 3 : 0);

  static final int AHEAD = 64;

  final IndexedSortable buffer;
  final byte[] data;
  final int partitions;
  final KeyType type;
  private final ByteBuffer ints;
  private final int slots;
  private int fetched;

  /** Throws with the reason, unless the buffer's layout and the keys' order are both known. */
  SpillIndex(IndexedSortable buffer) throws ReflectiveOperationException {
    this.buffer = buffer;
    String name = buffer.getClass().getName();
    require(name.equals(BUFFER), name + " is not MapReduce's buffer");
    data = (byte[]) field("kvbuffer");
    partitions = (int) field("partitions");
    slots = (int) field("maxRec");
    ints = ByteBuffer.wrap(data).order(ByteOrder.nativeOrder());
    require(
        (int) field("VALSTART") * 4 == VALSTART
            && (int) field("KEYSTART") * 4 == KEYSTART
            && (int) field("PARTITION") * 4 == PARTITION
            && (int) field("METASIZE") == METASIZE
            && slots == data.length / METASIZE,
        "this Hadoop's buffer has another layout");
    require(partitions <= 1 << 24, "there are too many partitions");
    Class<?> keyClass = (Class<?>) field("keyClass");
    Object comparator = field("comparator");
    type = KeyType.of(keyClass, comparator);
    require(
        type != null,
        "the order of " + keyClass.getName() + " by " + comparator.getClass().getName() + " is not known");
  }

  /** Where a record's entry is. */
  int entry(int record) {
    return (record < slots ? record : record - slots) * METASIZE;
  }

  int keyStart(int entry) {
    return ints.getInt(entry + KEYSTART);
  }

  int keyEnd(int entry) {
    return ints.getInt(entry + VALSTART);
  }

  int partition(int entry) {
    return ints.getInt(entry + PARTITION);
  }

  /** Java has no prefetch, but a loop this short waits for many cache misses at once. */
  void fetchKeys(int from, int to, int depth) {
    int sum = 0;
    for (int record = from; record < to; record++) {
      int start = keyStart(entry(record));
      sum += data[start] + data[Math.min(start + depth, data.length - 1)];
    }
    fetched += sum;
  }

  int tag(int record) {
    return data[entry(record) + TAG] & 0xff;
  }

  /** Every tag must be 0 again before Hadoop sees the entry. */
  void setTag(int record, int tag) {
    data[entry(record) + TAG] = (byte) tag;
  }

  void copyTo(ByteBuffer target, int from, int count) {
    int start = entry(from);
    int first = Math.min(count * METASIZE, slots * METASIZE - start);
    target.put(data, start, first).put(data, 0, count * METASIZE - first);
  }

  void copyFrom(ByteBuffer source, int from, int count) {
    int start = entry(from);
    int first = Math.min(count * METASIZE, slots * METASIZE - start);
    source.get(data, start, first).get(data, 0, count * METASIZE - first);
  }

  private Object field(String name) throws ReflectiveOperationException {
    Field field = buffer.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(buffer);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new UnsupportedOperationException(otherwise);
    }
  }
}
