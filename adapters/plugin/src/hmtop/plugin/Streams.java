package hmtop.plugin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The size of the state that streaming queries keep in heaps, for the live page. An event log has its own. */
final class Streams {
  private static final int MOST = 16;

  private final Map<String, Map<String, Object>> operators = new LinkedHashMap<>();

  /** By reflection, since Spark SQL may be absent. */
  synchronized void take(Object event) {
    if (!event.getClass().getName().endsWith("$QueryProgressEvent")) {
      return;
    }
    Object progress = ask(event, "progress", null);
    Object[] states = (Object[]) ask(progress, "stateOperators", new Object[0]);
    for (int index = 0; index < states.length; index++) {
      Object state = states[index];
      String key = ask(progress, "id", "") + "/" + index;
      if (has(state, "customMetrics", "rocksdbSstFileSize") || operators.size() == MOST && !operators.containsKey(key)) {
        continue;
      }
      Map<String, Object> before = operators.getOrDefault(key, new HashMap<>()), now = new HashMap<>();
      now.put("name", ask(state, "operatorName", ""));
      now.put("input", (Long) before.getOrDefault("input", 0L) + (Long) ask(progress, "numInputRows", 0L));
      now.put("removed", (Long) before.getOrDefault("removed", 0L) + (Long) ask(state, "numRowsRemoved", 0L));
      now.put("rows", ask(state, "numRowsTotal", 0L));
      now.put("bytes", ask(state, "memoryUsedBytes", 0L));
      now.put("watermark", has(progress, "eventTime", "watermark") ? 1 : 0);
      operators.put(key, now);
    }
  }

  synchronized List<Map<String, Object>> latest() {
    return new ArrayList<>(operators.values());
  }

  private static boolean has(Object owner, String map, String key) {
    return ((Map<?, ?>) ask(owner, map, new HashMap<>())).containsKey(key);
  }

  /** Older releases lack some of the methods. */
  private static Object ask(Object owner, String method, Object otherwise) {
    try {
      Object answer = owner == null ? null : owner.getClass().getMethod(method).invoke(owner);
      return answer == null ? otherwise : answer;
    } catch (ReflectiveOperationException missing) {
      return otherwise;
    }
  }
}
