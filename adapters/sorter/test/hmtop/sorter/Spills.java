package hmtop.sorter;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.QuickSort;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;

/**
 * Answers each line {@code COMMAND KEY COMPARATOR SHAPE COUNT PARTITIONS WRAPPED SEED} with one.
 *
 * <p>{@code check} sorts a spill beside QuickSort, and {@code twice} does so twice with one sorter. The
 * verdict and the log lines come back, parted by tabs. {@code time} gives each one's nanoseconds of CPU,
 * QuickSort's first. {@code memory} gives the bytes that were mapped during a sort, and not after it.
 */
public final class Spills {
  public static void main(String[] arguments) throws Exception {
    StringWriter log = new StringWriter();
    Logger.getLogger("hmtop").addAppender(new WriterAppender(new PatternLayout("\t%m"), log));
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = commands.readLine()) != null; log.getBuffer().setLength(0)) {
      String[] words = line.split(" ");
      String answer = answer(words[0], spill(words));
      System.out.println(words[0].equals("check") || words[0].equals("twice") ? answer + log : answer);
    }
  }

  private static Spill spill(String[] words) throws Exception {
    Writable key = (Writable) Class.forName(words[1]).getConstructor().newInstance();
    RawComparator<?> comparator =
        words[2].equals("-")
            ? WritableComparator.get(key.getClass().asSubclass(WritableComparable.class))
            : (RawComparator<?>) Class.forName(words[2]).getConstructor().newInstance();
    Keys keys = new Keys(words[3], Long.parseLong(words[7]));
    int count = Integer.parseInt(words[4]);
    return new Spill(key, comparator, keys, count, Integer.parseInt(words[5]), Integer.parseInt(words[6]));
  }

  private static String answer(String command, Spill spill) throws Exception {
    IndexedSorter sorter = new SpillSorter();
    switch (command) {
      case "time":
        byte[] unsorted = spill.data.clone();
        long peer = Timed.nanoseconds(new QuickSort(), spill.buffer, spill.from, spill.to, null);
        spill.restore(unsorted);
        return peer + " " + Timed.nanoseconds(sorter, spill.buffer, spill.from, spill.to, null);
      case "memory":
        long[] mapped = {0};
        sorter.sort(spill.buffer, spill.from, spill.to,
            () -> mapped[0] = mapped[0] > 0 ? mapped[0] : mapped());
        return String.valueOf(mapped[0] - mapped());
      case "twice":
        return spill.compare(sorter, new QuickSort()) + " " + spill.compare(sorter, new QuickSort());
      default:
        return spill.compare(sorter, new QuickSort());
    }
  }

  private static long mapped() {
    try {
      return 4096 * Long.parseLong(Files.readAllLines(Paths.get("/proc/self/statm")).get(0).split(" ")[0]);
    } catch (IOException error) {
      throw new IllegalStateException(error);
    }
  }

  /** As a secondary sort has: it inherits all but the order. */
  public static final class Descending extends Text.Comparator {
    @Override
    public int compare(byte[] one, int start, int length, byte[] other, int from, int size) {
      return super.compare(other, from, size, one, start, length);
    }
  }

  /** It inherits the bytes, and has another order. */
  public static final class ByLength extends Text {
    @Override
    public int compareTo(BinaryComparable other) {
      return getLength() - other.getLength();
    }
  }
}
