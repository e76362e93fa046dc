import java.io.File;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds objects of every shape until the probe has written to the folder, then prints what a collection leaves. */
public final class Known {
  static final Map<String, List<Object>> kept = new HashMap<>();
  static WeakReference<byte[]> weak;

  public static void main(String[] arguments) throws Exception {
    for (int i = 0; i < 30_000; i++) {
      List<Object> values = new ArrayList<>(i % 100);
      values.add(new long[i % 200]);
      kept.put("key" + i, values);
    }
    weak = new WeakReference<>(new byte[20 << 20]);
    File folder = new File(arguments[0]);
    long before = size(folder);
    while (size(folder) == before) {
      Thread.sleep(50);
    }
    System.gc();
    System.out.println(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
  }

  private static long size(File folder) {
    File[] files = folder.listFiles();
    return files.length == 0 ? 0 : files[0].length();
  }
}
