package hmtop.plugin;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs hmtop/probe, which the jar carries, once this JVM has a Python process. It is a process of its own, so neither
 * its faults nor a collection's pause touch the other side. Nothing is loaded into the job's Python.
 */
final class PythonProbe {
  private static final String START =
      "import sys; sys.path.append(sys.argv[1]); import hmtop_probe.for_plugin as p; p.main(int(sys.argv[2]))";
  private static final long NAP = 200_000_000, LONGEST_UNSEEN = 5000;
  private static final int LONGEST_READ = 1 << 20;
  private static final double URGENT_RISE = 1.12;

  /** The probe's latest word on the largest rise, until it is sent. */
  final AtomicReference<String> growth = new AtomicReference<>();
  private final Guard guard = new Guard();
  private final ProcessMemory jvm;
  private final Runnable hurry;
  private final AtomicLong highest = new AtomicLong(Row.MISSING);
  private volatile long total = Row.MISSING;
  private volatile Process probe;
  private List<String> family = new ArrayList<>();
  private long threadsStarted, lookedAt, hurriedAt = 384 << 20;
  private Thread thread;

  PythonProbe(ProcessMemory jvm, Runnable hurry) {
    this.jvm = jvm;
    this.hurry = hurry;
  }

  void start() {
    thread = guard.repeat("hmtop-python", this::turn, () -> {});
  }

  /** The most that the Python processes held together since the last call. */
  long take() {
    return highest.getAndSet(total);
  }

  void close() {
    guard.switchOff();
    LockSupport.unpark(thread);
    Process running = probe;
    if (running != null) {
      running.destroy();
    }
  }

  /** Spark starts a thread with each Python process, so until it does there is little to look for. */
  private boolean look() {
    long started = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount(), now = Guard.millis();
    if (started == threadsStarted && now - lookedAt < LONGEST_UNSEEN) {
      return false;
    }
    threadsStarted = started;
    lookedAt = now;
    family = jvm.family();
    return true;
  }

  private void turn() throws Exception {
    for (String pid : look() ? family : new ArrayList<String>()) {
      String python = jvm.pythonOf(pid);
      if (python != null && guard.on()) {
        threadsStarted = 0; // so that its first question is answered in full
        run(python);
        return;
      }
    }
    LockSupport.parkNanos(NAP);
  }

  /** Only once: a probe that ends is not started again. */
  private void run(String python) {
    try {
      File jar = new File(PythonProbe.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      probe = new ProcessBuilder(python, "-I", "-S", "-B", "-c", START, jar.getPath(), Long.toString(jvm.pid))
          .redirectError(new File("/dev/null"))
          .start();
      try (BufferedReader lines = new BufferedReader(new InputStreamReader(probe.getInputStream(), "UTF-8"));
          OutputStream replies = probe.getOutputStream()) {
        while (guard.on()) {
          answer(lines.readLine(), replies);
        }
      }
    } catch (Throwable fault) {
      if (guard.on()) {
        Guard.warn("hmtop's plugin no longer watches Python in this JVM", fault);
      }
    } finally {
      total = Row.MISSING;
      close();
    }
  }

  private void answer(String line, OutputStream replies) throws IOException {
    if (line == null) {
      throw new IOException();
    }
    String[] words = line.split(" ", 4);
    long first = Long.parseLong(words[1]), second = Long.parseLong(words[2]);
    if (words[0].equals("read")) {
      reply(replies, read(words[1], second, Integer.parseInt(words[3])));
      return;
    }
    total = second;
    highest.accumulateAndGet(Math.max(first, second), Math::max);
    if (words[0].equals("memory")) {
      reply(replies, look() ? String.join(" ", family) : "");
    } else {
      growth.set(words[3]);
    }
    if (total > hurriedAt) { // a container that is killed takes what was not sent with it
      hurriedAt = (long) (URGENT_RISE * total);
      hurry.run();
    }
  }

  private static void reply(OutputStream replies, String line) throws IOException {
    replies.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
    replies.flush();
  }

  /** In hexadecimal, for a probe that the kernel refuses because it is no ancestor of that process. */
  static String read(String pid, long address, int length) {
    StringBuilder digits = new StringBuilder();
    try (RandomAccessFile memory = new RandomAccessFile("/proc/" + pid + "/mem", "r")) {
      byte[] bytes = new byte[Math.min(length, LONGEST_READ)];
      memory.seek(address);
      for (int at = 0, count = memory.read(bytes); at < count; at++) {
        digits.append(Character.forDigit(bytes[at] >> 4 & 15, 16)).append(Character.forDigit(bytes[at] & 15, 16));
      }
    } catch (IOException unreadable) {
      // The probe takes no bytes for a failed read.
    }
    return digits.toString();
  }
}
