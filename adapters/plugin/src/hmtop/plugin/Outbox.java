package hmtop.plugin;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds a JVM's rows until the driver has confirmed them. A slow driver holds up only the thread that sends.
 *
 * <p>Messages are made of the JDK's own types, since Spark's RPC cannot load the plugin's. One is {executor ID, number
 * of the first row, rows, notes}, and the reply is {milliseconds between messages, milliseconds between samples}.
 */
final class Outbox {
  interface Driver {
    Object ask(Object message) throws Exception;
  }

  static final String DESCRIPTION = "jvm", ERROR = "error", END = "end", URGENT = "urgent", PYTHON = "python";
  static final int MOST_ROWS = 4096;

  private final String id;
  private final Driver driver;
  private final Guard guard;
  private final ArrayDeque<long[]> rows = new ArrayDeque<>();
  private final Map<String, Object> notes = new HashMap<>();
  private long first;
  private long period;
  private long sentAt = Guard.millis();
  private boolean due, noted;
  volatile long interval = 1000;

  Outbox(String id, Driver driver, Guard guard) {
    this.id = id;
    this.driver = driver;
    this.guard = guard;
  }

  synchronized void note(String name, Object value) {
    notes.put(name, value);
    noted = true;
  }

  /** A note that can wait for the next message. */
  synchronized void attach(String name, Object value) {
    notes.put(name, value);
  }

  /** Sends them now if there is a note, or if the period ends before the next sample is half due. */
  synchronized void add(List<long[]> more) {
    rows.addAll(more);
    drop(rows.size() - MOST_ROWS);
    if (noted || Guard.millis() - sentAt + interval / 2 >= period) {
      due = true;
      notifyAll();
    }
  }

  private void drop(long count) {
    for (; count > 0; count--, first++) {
      rows.removeFirst();
    }
  }

  /** Waits until a message is due, and sends it. */
  void send() throws InterruptedException {
    Map<String, Object> sentNotes;
    long[][] sentRows;
    long from;
    synchronized (this) {
      if (!due) {
        wait(60_000);
        return;
      }
      due = false;
      sentAt = Guard.millis();
      from = first;
      sentRows = rows.toArray(new long[0][]);
      sentNotes = new HashMap<>(notes);
    }
    long[] pace = ask(new Object[] {id, from, sentRows, sentNotes});
    if (pace == null) {
      return; // The next message repeats these rows. If the driver is lost, Spark ends this JVM.
    }
    if (pace.length == 0 || sentNotes.containsKey(END)) {
      guard.switchOff();
      return;
    }
    synchronized (this) {
      drop(from + sentRows.length - first);
      for (String name : sentNotes.keySet()) {
        notes.remove(name, sentNotes.get(name));
      }
      noted &= !notes.isEmpty();
      period = pace[0];
      interval = pace[1];
    }
  }

  private long[] ask(Object message) {
    try {
      return (long[]) driver.ask(message);
    } catch (Exception unanswered) {
      return null;
    }
  }

  /** Lets the thread that sends see that the plugin is off, and frees the rows. */
  synchronized void close() {
    drop(rows.size());
    notifyAll();
  }
}
