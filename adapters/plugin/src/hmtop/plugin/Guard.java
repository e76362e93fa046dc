package hmtop.plugin;

import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/** Keeps the plugin's faults from Spark, which ends a JVM in which any thread throws. */
final class Guard {
  interface Work {
    void run() throws Throwable;
  }

  private final AtomicBoolean off = new AtomicBoolean();

  boolean on() {
    return !off.get();
  }

  void switchOff() {
    off.set(true);
  }

  void run(Work work) {
    try {
      if (on()) {
        work.run();
      }
    } catch (Throwable fault) {
      report(fault);
    }
  }

  /** A full heap is no fault, and is when observations matter most. The work is just tried again later. */
  void report(Throwable fault) {
    if (!(fault instanceof OutOfMemoryError) && !off.getAndSet(true)) {
      warn("hmtop's plugin is now off in this JVM", fault);
    }
  }

  /** Leaves out the fault's message, which could quote anything. */
  static void warn(String what, Throwable fault) {
    try {
      StackTraceElement[] frames = fault.getStackTrace();
      String place = frames.length > 0 ? " at " + frames[0] : "";
      LoggerFactory.getLogger("hmtop").warn(what + ", and the job goes on: " + fault.getClass().getName() + place);
    } catch (Throwable unloggable) {
      // There is nowhere else to say it.
    }
  }

  /** Repeats the step on a thread of its own for as long as the plugin is on, and then cleans up. */
  Thread repeat(String name, Work step, Work cleanUp) {
    Thread thread = new Thread(() -> {
      while (on()) {
        run(step);
      }
      try {
        cleanUp.run();
      } catch (Throwable fault) {
        report(fault);
      }
    }, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static long millis() {
    return System.nanoTime() / 1_000_000;
  }
}
