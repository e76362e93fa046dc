package hmtop.plugin;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The JVM's pools and collectors, in the terms of jstat. */
final class Heap {
  private static final List<String> YOUNG = Arrays.asList(
      "Copy", "ParNew", "PS Scavenge", "G1 Young Generation", "ZGC Minor Cycles");
  private static final List<String> FULL = Arrays.asList("MarkSweepCompact", "PS MarkSweep", "G1 Old Generation");
  private static final List<String> CYCLES = Arrays.asList(
      "ConcurrentMarkSweep", "ZGC", "ZGC Cycles", "ZGC Major Cycles", "Shenandoah Cycles");
  private static final String[][] COLLECTORS = {
    {"ConcurrentMarkSweep", "cms"}, {"MarkSweepCompact", "serial"}, {"PS ", "parallel"}, {"G1 ", "g1"}, {"ZGC", "zgc"},
    {"Shenandoah", "shenandoah"},
  };

  final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
  final List<String> youngPools = new ArrayList<>(), oldPools = new ArrayList<>();
  final long limit = Runtime.getRuntime().maxMemory();
  final String collector = collector();
  private final List<MemoryPoolMXBean> old = new ArrayList<>();
  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private MemoryPoolMXBean eden, survivor, metaspace;
  private BufferPoolMXBean direct;
  private PerfCounters counters;

  Heap() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      String name = pool.getName();
      if (pool.getType() != MemoryType.HEAP) {
        metaspace = name.equals("Metaspace") ? pool : metaspace;
      } else if (name.contains("Eden") || name.equals("ZGC Young Generation")) {
        eden = pool;
        youngPools.add(name);
      } else if (name.contains("Survivor")) {
        survivor = pool;
        youngPools.add(name);
      } else {
        old.add(pool);
        oldPools.add(name);
      }
    }
    for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      direct = pool.getName().equals("direct") ? pool : direct;
    }
  }

  private String collector() {
    for (String[] known : COLLECTORS) {
      for (GarbageCollectorMXBean bean : collectors) {
        if (bean.getName().startsWith(known[0])) {
          return known[1];
        }
      }
    }
    return "";
  }

  /** One of Row's kinds, or -1 for a bean that counts the pauses within cycles. */
  static int kindOf(String bean) {
    return YOUNG.contains(bean) ? Row.YOUNG : FULL.contains(bean) ? Row.FULL : CYCLES.contains(bean) ? Row.CYCLE : -1;
  }

  /** JMX does not count the pauses of CMS, nor until Java 20 those that end G1's markings. */
  void readCountersOf(long pid) {
    if (collector.equals("g1") || collector.equals("cms")) {
      counters = PerfCounters.open(pid, collector.equals("g1") ? 2 : 1);
    }
  }

  void describe(Map<String, Object> description) {
    long xmx = limit;
    if (collector.equals("serial") || collector.equals("parallel") || collector.equals("cms")) {
      // These leave a survivor space out of what they call their maximum.
      HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      xmx = Long.parseLong(options.getVMOption("MaxHeapSize").getValue());
    }
    description.put("collector", collector);
    description.put("xmx", xmx);
    description.put("oldMax", Math.max(old.get(0).getUsage().getMax(), 0));
  }

  /** Reads again if a collection came between the readings. */
  void fill(long[] row) {
    for (int tries = 0; tries < 3; tries++) {
      long collections = count(row);
      pools(row);
      if (count(row) == collections) {
        break;
      }
    }
    row[Row.METASPACE] = metaspace == null ? Row.MISSING : Row.size(metaspace.getUsage().getUsed());
    row[Row.DIRECT] = direct == null ? Row.MISSING : Row.size(direct.getMemoryUsed());
    row[Row.THREADS] = threads.getThreadCount();
    if (counters != null) {
      counters.fill(row, collector.equals("g1") ? Row.CONCURRENT_COUNT : Row.FULL_COUNT);
    }
  }

  private void pools(long[] row) {
    row[Row.EDEN] = row[Row.EDEN_COMMITTED] = row[Row.SURVIVOR] = row[Row.SURVIVOR_COMMITTED] = Row.MISSING;
    row[Row.OLD] = row[Row.OLD_COMMITTED] = 0;
    if (eden != null) {
      MemoryUsage usage = eden.getUsage();
      row[Row.EDEN] = Row.size(usage.getUsed());
      row[Row.EDEN_COMMITTED] = Row.size(usage.getCommitted());
    }
    if (survivor != null) {
      MemoryUsage usage = survivor.getUsage(); // of the one in use
      row[Row.SURVIVOR] = Row.size(usage.getUsed());
      row[Row.SURVIVOR_COMMITTED] = Row.size(usage.getCommitted() * (collector.equals("g1") ? 1 : 2));
    }
    for (MemoryPoolMXBean pool : old) {
      MemoryUsage usage = pool.getUsage();
      row[Row.OLD] += Row.size(usage.getUsed());
      row[Row.OLD_COMMITTED] += Row.size(usage.getCommitted());
    }
  }

  /** Each count's column has its time beside it. ZGC's are of whole cycles, with the time of their pauses. */
  private long count(long[] row) {
    long all = 0;
    for (int column : new int[] {Row.YOUNG_COUNT, Row.FULL_COUNT, Row.CONCURRENT_COUNT}) {
      row[column] = row[column + 1] = Row.MISSING;
    }
    for (GarbageCollectorMXBean bean : collectors) {
      String name = bean.getName();
      int kind = kindOf(name);
      boolean zgc = name.startsWith("ZGC"), marks = name.equals("G1 Concurrent GC");
      int column = kind == Row.YOUNG || name.equals("ZGC Minor Pauses") ? Row.YOUNG_COUNT
          : zgc || marks ? Row.CONCURRENT_COUNT : Row.FULL_COUNT;
      if (kind >= 0 || marks) {
        all += row[column] = bean.getCollectionCount();
      }
      if (zgc ? !name.endsWith("Cycles") : kind >= 0 || marks) {
        row[column + 1] = bean.getCollectionTime();
      }
    }
    return all;
  }

  void close() throws IOException {
    if (counters != null) {
      counters.close();
    }
  }
}
