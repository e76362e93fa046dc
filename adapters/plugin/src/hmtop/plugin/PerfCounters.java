package hmtop.plugin;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** One collector's count and time, from the file in which this JVM keeps jstat's counters. */
final class PerfCounters {
  private static final int ENTRY_HEADER = 20, DATA_OFFSET = 16, LARGEST = 2 << 20;

  private final RandomAccessFile file;
  private final ByteBuffer number = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder());
  private final int count, ticks;
  private final long frequency;

  private PerfCounters(RandomAccessFile file, int collector) throws IOException {
    this.file = file;
    byte[] all = new byte[(int) Math.min(file.length(), LARGEST)];
    file.readFully(all);
    count = find(all, "sun.gc.collector." + collector + ".invocations");
    ticks = find(all, "sun.gc.collector." + collector + ".time");
    frequency = Math.max(read(find(all, "sun.os.hrt.frequency")) / 1000, 1);
  }

  /** Null if the JVM keeps no such file or counter. */
  static PerfCounters open(long pid, int collector) {
    try {
      RandomAccessFile file = new RandomAccessFile("/tmp/hsperfdata_" + System.getProperty("user.name") + "/" + pid, "r");
      try {
        return new PerfCounters(file, collector);
      } catch (IOException | IndexOutOfBoundsException lacking) {
        file.close();
        return null;
      }
    } catch (IOException missing) {
      return null;
    }
  }

  private static int find(byte[] all, String name) {
    int entry = new String(all, StandardCharsets.ISO_8859_1).indexOf(name + '\0') - ENTRY_HEADER;
    return entry + ByteBuffer.wrap(all).order(ByteOrder.nativeOrder()).getInt(entry + DATA_OFFSET);
  }

  private long read(int place) throws IOException {
    file.seek(place);
    file.readFully(number.array());
    return number.getLong(0);
  }

  void fill(long[] row, int column) {
    try {
      row[column] = read(count);
      row[column + 1] = read(ticks) / frequency;
    } catch (IOException unreadable) {
      row[column] = row[column + 1] = Row.MISSING;
    }
  }

  void close() throws IOException {
    file.close();
  }
}
