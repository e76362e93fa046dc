package hmtop.plugin;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;

/** Hears of every collection. Of those between two samples it keeps each kind's last, and the one that left most. */
final class GcListener implements NotificationListener {
  private static final int MOST_KEPT = 64;
  private static final long PROMPT = 50;

  private final Heap heap;
  private final Guard guard;
  private final Runnable collected;
  private List<long[]> rows = new ArrayList<>();
  private long mostLeft;
  /** By ZGC's kind of cycle, what each thread had allocated when the one that is under way began. */
  private final Map<String, Allocated> underWay = new HashMap<>();
  /** How many collections each bean has told of. */
  private final Map<String, Long> heard = new ConcurrentHashMap<>();
  private long clockOffset = Long.MAX_VALUE;

  GcListener(Heap heap, Guard guard, Runnable collected) {
    this.heap = heap;
    this.guard = guard;
    this.collected = collected;
    for (GarbageCollectorMXBean bean : heap.collectors) {
      heard.put(bean.getName(), bean.getCollectionCount());
      if (Heap.kindOf(bean.getName()) >= 0 || bean.getName().matches("ZGC (Major )?Pauses")) {
        ((NotificationEmitter) bean).addNotificationListener(this, null, bean.getName());
      }
    }
  }

  @Override
  public void handleNotification(Notification notification, Object bean) {
    try {
      if (guard.on()) {
        hear(GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData()));
      }
    } catch (Throwable fault) {
      guard.report(fault);
    }
  }

  private void hear(GarbageCollectionNotificationInfo told) {
    String name = told.getGcName();
    GcInfo info = told.getGcInfo();
    // A collection's clock starts a little after the one that says the uptime.
    long now = ManagementFactory.getRuntimeMXBean().getUptime();
    clockOffset = Math.min(clockOffset, now - info.getEndTime());
    int kind = Heap.kindOf(name);
    if (kind < 0) {
      String cycles = name.replace("Pauses", "Cycles");
      if (!underWay.containsKey(cycles)) {
        underWay.put(cycles, new Allocated(now - clockOffset));
      }
      return;
    }
    Map<String, MemoryUsage> before = info.getMemoryUsageBeforeGc(), after = info.getMemoryUsageAfterGc();
    long[] row = Row.of(Row.COLLECTION, info.getEndTime() + clockOffset);
    row[Row.BEFORE] = used(before, heap.youngPools) + used(before, heap.oldPools);
    row[Row.YOUNG_AFTER] = used(after, heap.youngPools);
    row[Row.OLD_AFTER] = used(after, heap.oldPools);
    if (name.equals("ConcurrentMarkSweep") && row[Row.YOUNG_AFTER] == 0) {
      kind = Row.FULL; // a concurrent cycle never empties eden
    }
    row[Row.PAUSE_MILLIS] = kind == Row.CYCLE || name.endsWith("Cycles") ? 0 : info.getDuration();
    row[Row.COUNT] = 1;
    row[Row.KIND] = kind == Row.FULL && told.getGcCause().equals("System.gc()") ? Row.REQUESTED_FULL : kind;
    Allocated start = underWay.remove(name);
    row[Row.ALLOCATED] = start != null && start.at - info.getStartTime() <= PROMPT ? start.since() : Row.MISSING;
    keep(row);
    heard.put(name, info.getId());
    collected.run();
  }

  private static long used(Map<String, MemoryUsage> usage, List<String> pools) {
    long bytes = 0;
    for (String pool : pools) {
      bytes += usage.containsKey(pool) ? usage.get(pool).getUsed() : 0;
    }
    return Row.size(bytes);
  }

  private static long left(long[] row) {
    return row[Row.YOUNG_AFTER] + row[Row.OLD_AFTER];
  }

  private synchronized void keep(long[] row) {
    rows.add(row);
    mostLeft = Math.max(mostLeft, left(row) << 16);
    if (rows.size() == MOST_KEPT) {
      rows = thinned();
    }
  }

  /** A sample that falls due during a pause would otherwise come before the news of that collection. */
  void catchUp() {
    long until = Guard.millis() + PROMPT;
    for (GarbageCollectorMXBean bean : heap.collectors) {
      String name = bean.getName();
      long count = bean.getCollectionCount();
      while (Heap.kindOf(name) >= 0 && heard.get(name) < count && Guard.millis() < until) {
        LockSupport.parkNanos(PROMPT * 1_000_000);
      }
      heard.put(name, Math.max(heard.get(name), count));
    }
  }

  /** In bytes, of the collections since the last sample. */
  synchronized long mostLeft() {
    return mostLeft;
  }

  synchronized List<long[]> take() {
    List<long[]> taken = thinned();
    rows = new ArrayList<>();
    mostLeft = 0;
    return taken;
  }

  private List<long[]> thinned() {
    long[][] last = new long[Row.CYCLE + 1][], skipped = new long[Row.CYCLE + 1][];
    long[] most = null;
    for (long[] row : rows) {
      last[(int) row[Row.KIND]] = row;
      most = most == null || left(row) >= left(most) ? row : most;
    }
    List<long[]> kept = new ArrayList<>();
    for (long[] each : rows) {
      long[] row = each.clone();
      int kind = (int) row[Row.KIND];
      if (skipped[kind] != null) {
        row[Row.COUNT] += skipped[kind][Row.COUNT];
        row[Row.BEFORE] = Math.max(row[Row.BEFORE], skipped[kind][Row.BEFORE]);
      }
      boolean standsOut = each == most && left(most) - left(last[kind]) > Row.size(heap.limit) / 100;
      skipped[kind] = each == last[kind] || standsOut ? null : row;
      if (skipped[kind] == null) {
        kept.add(row);
      }
    }
    return kept;
  }

  void close() {
    for (GarbageCollectorMXBean bean : heap.collectors) {
      try {
        ((NotificationEmitter) bean).removeNotificationListener(this);
      } catch (ListenerNotFoundException unheard) {
        // It only counts pauses.
      }
    }
  }

  /** What a concurrent cycle leaves includes all that was allocated while it ran. This says how much that was. */
  private static final class Allocated {
    final long at;
    private final Map<Long, Long> byThread = byThread();

    Allocated(long at) {
      this.at = at;
    }

    private static Map<Long, Long> byThread() {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      Map<Long, Long> allocated = new HashMap<>();
      if (threads.isThreadAllocatedMemorySupported() && threads.isThreadAllocatedMemoryEnabled()) {
        long[] ids = threads.getAllThreadIds(), bytes = threads.getThreadAllocatedBytes(ids);
        for (int i = 0; i < ids.length; i++) {
          allocated.put(ids[i], bytes[i]);
        }
      }
      return allocated;
    }

    long since() {
      long bytes = 0;
      for (Map.Entry<Long, Long> thread : byThread().entrySet()) {
        bytes += Math.max(thread.getValue() - byThread.getOrDefault(thread.getKey(), 0L), 0);
      }
      return byThread.isEmpty() ? Row.MISSING : Row.size(bytes);
    }
  }
}
