package hmtop.sorter;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.MapTask.MapOutputBuffer;
import org.apache.hadoop.util.IndexedSorter;

/**
 * Hadoop's own buffer, filled as its {@code collect} would. Either the index wraps around the array's end, or
 * the last key ends at its last byte.
 */
final class Spill {
  final MapOutputBuffer<?, ?> buffer = new MapOutputBuffer<>();
  final RawComparator<?> comparator;
  final byte[] data;
  final int from;
  final int to;
  private final IntBuffer meta;
  private final int slots;

  /** {@code wrapped} is how many entries lie past the array's end. */
  Spill(Writable key, RawComparator<?> comparator, Keys keys, int count, int partitions, int wrapped)
      throws IOException, ReflectiveOperationException {
    this.comparator = comparator;
    DataOutputBuffer bytes = new DataOutputBuffer();
    int[] ends = new int[count + 1];
    for (int i = 1; i <= count; i++) {
      keys.next(key);
      key.write(bytes);
      ends[i] = bytes.getLength();
    }
    slots = count + bytes.getLength() / 16 + 1;
    from = wrapped > 0 ? slots - count + wrapped : 0;
    to = from + count;
    data = new byte[slots * 16];
    int start = (wrapped > 0 ? from * 16 : data.length) - bytes.getLength();
    System.arraycopy(bytes.getData(), 0, data, start, bytes.getLength());
    meta = ByteBuffer.wrap(data).order(ByteOrder.nativeOrder()).asIntBuffer();
    for (int i = 0; i < count; i++) {
      int hash = WritableComparator.hashBytes(data, start + ends[i], ends[i + 1] - ends[i]);
      // With an odd number, equal keys go to several partitions, as under a partitioner that reads values.
      long partition = (Keys.scramble(partitions % 2 == 1 ? i : hash) >>> 1) % partitions;
      meta.position((to - 1 - i) % slots * 4);
      meta.put(start + ends[i + 1]).put(start + ends[i]).put((int) partition).put(i);
    }
    set("kvbuffer", data);
    set("kvmeta", meta);
    set("maxRec", slots);
    set("partitions", partitions);
    set("comparator", comparator);
    set("keyClass", key.getClass());
  }

  /** What is wrong with the sorter's result beside the peer's, or "ok". */
  String compare(IndexedSorter sorter, IndexedSorter peer) {
    byte[] before = data.clone();
    peer.sort(buffer, from, to, () -> {});
    int[][] expected = entries();
    restore(before);
    sorter.sort(buffer, from, to, () -> {});
    int[][] found = entries();
    int[][] unsorted = new int[found.length][];
    for (int i = 0; i < found.length; i++) {
      int[] one = found[i];
      int[] other = expected[i];
      if (one[2] != other[2]
          || comparator.compare(data, one[1], one[0] - one[1], data, other[1], other[0] - other[1]) != 0) {
        return "another key at " + i;
      }
      unsorted[one[3]] = one;
    }
    for (int i = 0; i < found.length; i++) {
      if (unsorted[i] == null) {
        return "lost record " + i;
      }
      meta.position((to - 1 - i) % slots * 4);
      meta.put(unsorted[i]);
    }
    return Arrays.equals(data, before) ? "ok" : "changed bytes";
  }

  void restore(byte[] saved) {
    System.arraycopy(saved, 0, data, 0, data.length);
  }

  /** Each has its record's number in place of its value's length. */
  private int[][] entries() {
    int[][] entries = new int[to - from][4];
    for (int i = 0; i < entries.length; i++) {
      meta.position((from + i) % slots * 4);
      meta.get(entries[i]);
    }
    return entries;
  }

  private void set(String name, Object value) throws ReflectiveOperationException {
    Field field = MapOutputBuffer.class.getDeclaredField(name);
    field.setAccessible(true);
    field.set(buffer, value);
  }
}
