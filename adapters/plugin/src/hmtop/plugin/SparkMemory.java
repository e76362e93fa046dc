package hmtop.plugin;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.storage.BroadcastBlockId;
import org.apache.spark.storage.memory.MemoryEntry;

/** What Spark's memory manager has granted, and how much of that is broadcast values. */
final class SparkMemory {
  private static final int MOST_BLOCKS = 20_000;

  private final SparkEnv env;
  private final MemoryManager manager;
  private long execution, storage, offHeapExecution, offHeapStorage;
  private Map<?, ?> blocks;
  private long listedAt, broadcasts, largest, unbuilt;

  SparkMemory(SparkEnv env) {
    this.env = env;
    manager = env.memoryManager();
  }

  long unified() {
    synchronized (manager) {
      return manager.maxOnHeapStorageMemory() + manager.onHeapExecutionMemoryUsed();
    }
  }

  /** The same calls as Spark's own heartbeat makes. */
  void look() {
    execution = Math.max(execution, manager.onHeapExecutionMemoryUsed());
    storage = Math.max(storage, manager.onHeapStorageMemoryUsed());
    offHeapExecution = Math.max(offHeapExecution, manager.offHeapExecutionMemoryUsed());
    offHeapStorage = Math.max(offHeapStorage, manager.offHeapStorageMemoryUsed());
  }

  void fill(long[] row) {
    row[Row.EXECUTION] = Row.size(execution);
    row[Row.STORAGE] = Row.size(storage);
    row[Row.OFF_HEAP_EXECUTION] = Row.size(offHeapExecution);
    row[Row.OFF_HEAP_STORAGE] = Row.size(offHeapStorage);
    if (storage != listedAt && listBroadcasts()) {
      listedAt = storage;
    }
    row[Row.BROADCASTS] = Row.size(broadcasts);
    row[Row.LARGEST_BROADCAST] = Row.size(largest);
    row[Row.UNBUILT_BROADCAST] = Row.size(unbuilt);
    execution = storage = offHeapExecution = offHeapStorage = 0;
  }

  /** Reads the store without its lock, so that no task waits. A change meanwhile throws, and the next sample tries again. */
  private boolean listBroadcasts() {
    Map<Long, Long> pieces = new HashMap<>(), values = new HashMap<>();
    long all = 0, most = 0;
    try {
      if (blocks == null) {
        Object store = env.blockManager().memoryStore();
        Field entries = store.getClass().getDeclaredField("entries");
        entries.setAccessible(true);
        blocks = (Map<?, ?>) entries.get(store);
      }
      int listed = 0;
      for (Map.Entry<?, ?> block : blocks.entrySet()) {
        if (++listed > MOST_BLOCKS) {
          return true;
        }
        if (block.getKey() instanceof BroadcastBlockId) {
          BroadcastBlockId id = (BroadcastBlockId) block.getKey();
          long size = ((MemoryEntry) block.getValue()).size();
          Map<Long, Long> sizes = id.field().isEmpty() ? values : pieces;
          sizes.put(id.broadcastId(), sizes.getOrDefault(id.broadcastId(), 0L) + size);
          all += size;
          most = Math.max(most, size);
        }
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
      return false; // Broadcasts then count as cached blocks.
    }
    pieces.keySet().removeAll(values.keySet());
    broadcasts = all;
    largest = Math.max(largest, most);
    unbuilt = 0;
    for (long size : pieces.values()) {
      unbuilt = Math.max(unbuilt, size);
    }
    return true;
  }
}
