package hmtop.plugin;

import java.util.LinkedHashMap;
import java.util.Map;

/** Consecutive rows of one JVM, as text that can be read without any other batch. docs/trace-format.md has the format. */
final class Batch {
  private static final String DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  private static final int OVERHEAD = 150;

  final Reporter jvm;
  private final long first;
  long next;
  private final StringBuilder text = new StringBuilder();
  private long[][] previous = new long[Row.TYPES][];
  private Map<String, Object> notes;

  /** A JVM numbers its rows from 0, so that a reader can tell which are missing. */
  Batch(Reporter jvm, long first) {
    this.jvm = jvm;
    this.first = next = first;
  }

  void add(long[] row) {
    int type = Row.type(row);
    long[] before = previous[type] == null ? new long[row.length] : previous[type];
    long changed = 0;
    for (int column = 0; column < row.length - 1; column++) {
      changed |= row[column] == before[column] ? 0 : 1L << column;
    }
    write(changed * Row.TYPES + type);
    for (int column = 0; column < row.length - 1; column++) {
      long change = row[column] - before[column];
      if (change != 0) {
        write(change < 0 ? -2 * change - 1 : 2 * change);
      }
    }
    previous[type] = row;
    next++;
  }

  private void write(long number) {
    for (; number >>> 5 != 0; number >>>= 5) {
      text.append(DIGITS.charAt(32 + (int) (number & 31)));
    }
    text.append(DIGITS.charAt((int) number));
  }

  void note(String name, Object value) {
    notes = notes == null ? new LinkedHashMap<>() : notes;
    notes.put(name, value);
  }

  /** It takes no more rows. */
  Batch sealed() {
    previous = null;
    text.trimToSize();
    return this;
  }

  int length() {
    return text.length();
  }

  /** Roughly the bytes that it takes in memory. */
  int weight() {
    return OVERHEAD + text.length() + (notes == null ? 0 : notes.toString().length() + OVERHEAD);
  }

  Map<String, Object> json(boolean described) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("id", jvm.id);
    if (described && jvm.description != null) {
      json.put("jvm", jvm.description);
    }
    json.put("first", first);
    json.put("rows", text.toString());
    if (notes != null) {
      json.putAll(notes);
    }
    return json;
  }
}
