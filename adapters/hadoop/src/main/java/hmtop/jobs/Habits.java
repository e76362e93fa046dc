package hmtop.jobs;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a mapper or reducer does with memory besides its work. Each habit is off until its knob is set. */
final class Habits {
  private static final int CHUNK = 1024;
  /** The map's node and slot, the boxed key and the array's header. */
  private static final int ENTRY_OVERHEAD = 72;

  private final Map<Integer, byte[]> dictionary = new HashMap<>();
  private final List<LeakedRecord> leaked = new ArrayList<>();
  private final List<ByteBuffer> direct = new ArrayList<>();
  /** Temporary objects stay here until they are overwritten, which decides how many get promoted. */
  private final byte[][] window;

  private final double leakRatio;
  private final double garbageRatio;
  private final double directRatio;
  private final double childRatio;
  private final long bytesPerCollection;
  private long collections;
  private long garbageChunks;
  private long childChunks;
  private Process child;

  /** {@code side} is {@code map} or {@code reduce}. */
  Habits(Knobs knobs, String side) throws IOException {
    leakRatio = knobs.get(side + ".leak", 0);
    garbageRatio = knobs.get(side + ".garbage", 0);
    directRatio = knobs.get(side + ".direct", 0);
    childRatio = knobs.get(side + ".child", 0);
    bytesPerCollection = knobs.bytes(side + ".gc");
    window = new byte[(int) Math.max(1, knobs.bytes(side + ".window") / CHUNK)][];
    loadDictionary(knobs.bytes(side + ".dictionary"));
    if (childRatio > 0) {
      // Like a streaming script that reads all its input before it writes: tail keeps it in memory.
      child = new ProcessBuilder("sh", "-c", "exec tail -c 2000000000 >/dev/null").start();
    }
  }

  private void loadDictionary(long bytes) {
    for (int entry = 0; entry < bytes / CHUNK; entry++) {
      dictionary.put(entry, new byte[CHUNK - ENTRY_OVERHEAD]);
    }
  }

  /** Brings each habit up to its ratio of the input read so far. */
  void advance(long inputBytes) throws IOException {
    while ((long) leaked.size() * LeakedRecord.BYTES < inputBytes * leakRatio) {
      leaked.add(new LeakedRecord(inputBytes));
    }
    while (garbageChunks * CHUNK < inputBytes * garbageRatio) {
      window[(int) (garbageChunks++ % window.length)] = new byte[CHUNK - 16];
    }
    while ((long) direct.size() * Knobs.MIB < inputBytes * directRatio) {
      direct.add(ByteBuffer.allocateDirect(Knobs.MIB));
    }
    for (; childChunks * CHUNK < inputBytes * childRatio; childChunks++) {
      child.getOutputStream().write(new byte[CHUNK]);
    }
    if (bytesPerCollection > 0 && inputBytes / bytesPerCollection > collections) {
      collections++;
      System.gc();
    }
  }

  void close() {
    if (child != null) {
      child.destroy();
    }
  }
}
