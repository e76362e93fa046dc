package hmtop.sorter;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Memory outside the heap, where the native sort orders (prefix, record number) pairs.
 *
 * <p>Entries are copied in and out. Pinning the sort buffer instead would hold up every collection, while the
 * mapper goes on allocating.
 */
final class Workspace implements AutoCloseable {
  /** Records at once. Each takes 48 bytes, and hmtop/model/sorter.py states the total. */
  static final int MOST_RECORDS = 1 << 16;

  private static final int ITEM = 16;
  private static boolean loaded;

  final int capacity;
  private final ByteBuffer memory;

  Workspace(int records) throws IOException {
    load();
    capacity = Math.min(records, MOST_RECORDS);
    memory = map(3 * capacity * ITEM);
    if (memory == null) {
      throw new IOException("the system gave no memory");
    }
    memory.order(ByteOrder.nativeOrder());
  }

  long prefix(int place) {
    return memory.getLong(place * ITEM);
  }

  void setPrefix(int place, long prefix) {
    memory.putLong(place * ITEM, prefix);
  }

  /** Sorts the first {@code count} prefixes, and the index's entries from {@code from} with them. */
  void sort(SpillIndex index, int from, int count) {
    if (count > capacity) {
      throw new IllegalArgumentException(count + " records do not fit");
    }
    memory.position(capacity * ITEM);
    index.copyTo(memory, from, count);
    sort(memory, capacity, count);
    memory.position(2 * capacity * ITEM);
    index.copyFrom(memory, from, count);
  }

  @Override
  public void close() {
    unmap(memory);
  }

  private static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    String system = System.getProperty("os.name");
    String cpu = System.getProperty("os.arch");
    try (InputStream library = Workspace.class.getResourceAsStream(cpu + ".so")) {
      if (library == null || !system.equals("Linux")) {
        throw new IOException("the jar has no library for " + system + " on " + cpu);
      }
      Path file = Files.createTempFile("hmtop-sorter", ".so");
      try {
        try (OutputStream out = Files.newOutputStream(file)) {
          byte[] block = new byte[8192];
          for (int size; (size = library.read(block)) > 0; ) {
            out.write(block, 0, size);
          }
        }
        System.load(file.toAbsolutePath().toString());
      } finally {
        Files.delete(file);
      }
    }
    loaded = true;
  }

  private static native ByteBuffer map(int size);

  private static native void unmap(ByteBuffer memory);

  private static native void sort(ByteBuffer memory, int capacity, int count);
}
