import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A JVM for tests and benchmarks. It obeys one command a line, answers "ok", and exits with its input. */
public final class Puppet {
  private static final int KIB = 1024;
  private static final List<Object> held = new ArrayList<>();
  static volatile Object sink;

  /** A class for histograms to find. */
  static final class Hoard {
    long a, b, c, d, e, f, g, h, i, j, k, l, m, n;
  }

  public static void main(String[] args) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("ok");
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ", 2);
      obey(words[0], words.length > 1 ? words[1] : "");
      System.out.println("ok");
    }
  }

  private static void obey(String command, String argument) throws Exception {
    switch (command) {
      case "hold": // MiB, in small objects
        for (long n = mebibytes(argument) / 128L; n > 0; n--) held.add(new Hoard());
        break;
      case "array": // MiB, in one piece
        held.add(new byte[mebibytes(argument)]);
        break;
      case "direct": // MiB, outside the heap
        held.add(ByteBuffer.allocateDirect(mebibytes(argument)));
        break;
      case "churn": // MiB of garbage
        for (int n = mebibytes(argument) / KIB; n > 0; n--) sink = new byte[KIB - 16];
        break;
      case "release":
        held.clear();
        break;
      case "gc":
        System.gc();
        break;
      case "thread": // an idle thread of this name
        Thread thread = new Thread(Puppet::idle, argument);
        thread.setDaemon(true);
        thread.start();
        break;
      case "spawn": // a child process that lasts as long as this one
        held.add(new ProcessBuilder(argument.split(" ")).start());
        break;
      default:
        throw new IllegalArgumentException(command);
    }
  }

  private static int mebibytes(String count) {
    return Integer.parseInt(count) * KIB * KIB;
  }

  private static void idle() {
    while (true) java.util.concurrent.locks.LockSupport.park();
  }
}
