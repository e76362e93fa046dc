package hmtop.plugin;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The JVM's process, its descendants and its container, from /proc and the cgroup files. Off Linux they are missing. */
final class ProcessMemory {
  private static final long LEAST_OVERHEAD = 384 << 20;
  private static final long UNLIMITED = 1L << 50;

  final long pid;
  /** The container's limit where it is known, or else the least that YARN would allow. 0: nothing limits it. */
  final long expectedLimit;
  private final byte[] buffer = new byte[4096];
  private final boolean zgc;
  private final long page, cgroupLimit;
  private final boolean contained;
  private final boolean launchedByPython = System.getProperty("sun.java.command", "").endsWith("pyspark-shell");
  private Map<String, String> parents = new HashMap<>();
  private List<String> descendants = new ArrayList<>();
  private String newestProcess = "";

  ProcessMemory(long heap, boolean zgc) {
    this.zgc = zgc;
    pid = number(read("/proc/self/stat").split(" ")[0]);
    page = Math.max(number(field(read("/proc/self/smaps"), "KernelPageSize:")), 4) << 10;
    String cgroups = read("/proc/self/cgroup"), yarn = System.getenv("CONTAINER_ID");
    boolean pod = System.getenv("SPARK_EXECUTOR_POD_IP") != null || System.getenv("SPARK_DRIVER_BIND_ADDRESS") != null;
    cgroupLimit = limit(cgroups, yarn == null ? "" : yarn);
    contained = cgroupLimit < UNLIMITED && (pod || yarn != null);
    expectedLimit = cgroupLimit < UNLIMITED ? cgroupLimit : yarn == null ? 0 : heap + LEAST_OVERHEAD;
  }

  /** The lowest on the way up from its cgroup, among those whose path has that name in it. */
  private long limit(String cgroups, String name) {
    long lowest = UNLIMITED;
    for (String line : cgroups.split("\n")) {
      String[] fields = line.split(":", 3);
      if (fields.length == 3 && (fields[1].isEmpty() || fields[1].contains("memory"))) {
        String root = fields[1].isEmpty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        String file = fields[1].isEmpty() ? "/memory.max" : "/memory.limit_in_bytes";
        for (File group = new File(fields[2]); group != null && group.getPath().contains(name); group = group.getParentFile()) {
          long limit = number(read(root + group + file).trim());
          lowest = limit > 0 ? Math.min(limit, lowest) : lowest;
        }
      }
    }
    return lowest;
  }

  synchronized void describe(Map<String, Object> description) {
    String name = ManagementFactory.getRuntimeMXBean().getName(); // PID@HOST, which Spark has already asked for
    long machine = number(field(read("/proc/meminfo"), "MemTotal:")) << 10;
    description.put("host", name.substring(name.indexOf('@') + 1));
    description.put("pid", Math.max(pid, 0));
    description.put("hostMemory", Math.max(Math.min(machine, cgroupLimit), 0));
    description.put("container", contained ? cgroupLimit : 0);
  }

  synchronized void fill(long[] row) {
    String[] own = read("/proc/self/statm").split(" ");
    if (own.length < 3) {
      row[Row.RSS] = row[Row.VSIZE] = row[Row.CHILDREN_RSS] = Row.MISSING;
      return;
    }
    long resident = number(own[1]), virtual = number(own[0]), children = 0;
    if (contained) {
      // A cgroup gives up mapped files before it kills. ZGC's heap is such a file, and may be mapped three times.
      long shared = number(own[2]), heap = zgc ? Runtime.getRuntime().totalMemory() / page : 0;
      resident += Math.min(shared, heap) - shared;
    }
    for (String descendant : descendants()) {
      // A fork shows its parent's pages until it executes, and the parent's size changes between two readings.
      boolean java = program(descendant).equals(program("self"));
      String[] child = read("/proc/" + descendant + "/statm").split(" ");
      if (child.length > 2 && !(java && Math.abs(number(child[0]) - number(own[0])) <= number(own[0]) / 20)) {
        children += number(child[1]) - (contained ? number(child[2]) : 0);
        virtual += number(child[0]);
      }
    }
    row[Row.RSS] = Row.size((resident + children) * page);
    row[Row.VSIZE] = Row.size(virtual * page);
    row[Row.CHILDREN_RSS] = Row.size(children * page);
  }

  private static String program(String pid) {
    try {
      return Files.readSymbolicLink(Paths.get("/proc", pid, "exe")).toString();
    } catch (IOException gone) {
      return "";
    }
  }

  /** Its descendants, and the parent that may be a Python driver. */
  synchronized List<String> family() {
    List<String> family = new ArrayList<>(descendants());
    if (launchedByPython) {
      family.add(parentOf("self"));
    }
    return family;
  }

  /** The interpreter that a process runs, or null if it is no Python. */
  String pythonOf(String process) {
    try {
      File program = new File("/proc/" + process + "/exe").getCanonicalFile();
      return program.getName().matches("(platform-)?(python|pypy)[\\d.]*[mt]?") ? program.getPath() : null;
    } catch (IOException gone) {
      return null;
    }
  }

  /** Looks again only when the machine has started a process or a thread, and then only at new processes. */
  private List<String> descendants() {
    String load = read("/proc/loadavg"), newest = load.substring(load.lastIndexOf(' ') + 1);
    String[] all = newest.equals(newestProcess) && !newest.startsWith("0") ? null : new File("/proc").list();
    if (all == null) {
      return descendants;
    }
    newestProcess = newest;
    Map<String, String> now = new HashMap<>();
    for (String process : all) {
      if (process.charAt(0) <= '9') {
        now.put(process, parents.containsKey(process) ? parents.get(process) : parentOf(process));
      }
    }
    parents = now;
    List<String> family = new ArrayList<>();
    family.add(Long.toString(pid));
    for (int i = 0; i < family.size() && family.size() <= now.size(); i++) {
      for (Map.Entry<String, String> process : now.entrySet()) {
        if (process.getValue().equals(family.get(i))) {
          family.add(process.getKey());
        }
      }
    }
    return descendants = family.subList(1, family.size());
  }

  private String parentOf(String process) {
    String stat = read("/proc/" + process + "/stat");
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).split(" ", 4);
    return fields.length == 4 ? fields[2] : "";
  }

  /** Its start, or nothing if it cannot be read. */
  private String read(String path) {
    try (FileInputStream file = new FileInputStream(path)) {
      return new String(buffer, 0, Math.max(file.read(buffer), 0), StandardCharsets.ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }

  private static String field(String text, String name) {
    int at = text.indexOf(name);
    return at < 0 ? "" : text.substring(at + name.length()).trim().split(" ", 2)[0];
  }

  private static long number(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException none) {
      return Row.MISSING;
    }
  }
}
