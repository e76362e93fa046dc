package hmtop.plugin;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the JVMs' messages on the driver, and sets their pace so that it stays small however many they are. */
final class Inbox {
  static final String DRIVER = "driver";
  private static final Pattern ACTION = Pattern.compile("([\\w$]{1,60}) at ");
  private static final int SMALL_APPLICATION = 100, LONGEST_REASON = 2000, CHARACTERS_A_SECOND = 35;
  private static final long YOUNG_JVM = 600_000, FORGOTTEN = 600_000, LAST_WORDS = 1000, LONGEST_FAREWELL = 4000;

  final LivePage page;
  private final EventLog log;
  private final Map<String, Reporter> jvms = new HashMap<>();
  private int running;
  private String action, toldAction;
  private long prunedAt = Guard.millis();

  Inbox(EventLog log, LivePage page) {
    this.log = log;
    this.page = page;
  }

  synchronized long[] receive(Object[] message) {
    Reporter jvm = reporter((String) message[0]);
    long first = (Long) message[1];
    long[][] rows = (long[][]) message[2];
    Map<?, ?> notes = (Map<?, ?>) message[3];
    boolean driver = jvm.id.equals(DRIVER), urgent = notes.containsKey(Outbox.URGENT);
    jvm.heardAt = Guard.millis();
    jvm.description = jvm.description == null ? notes.get(Outbox.DESCRIPTION) : jvm.description;
    long from = Math.max(first, jvm.next); // rows come again when a reply was lost
    Batch[] batches = {log.batch(jvm, from), new Batch(jvm, from)};
    int logged = batches[0].length();
    for (Batch batch : batches) {
      for (long number = from; number < first + rows.length; number++) {
        batch.add(rows[(int) (number - first)]);
      }
      for (String name : new String[] {Outbox.ERROR, Outbox.PYTHON, Outbox.END}) {
        if (notes.containsKey(name)) {
          batch.note(name, notes.get(name));
        }
      }
      if (driver && action != null && !action.equals(toldAction)) {
        batch.note("action", action);
      }
    }
    jvm.next = batches[1].next;
    jvm.characters += batches[0].length() - logged;
    toldAction = driver ? action : toldAction;
    boolean failed = notes.containsKey(Outbox.ERROR), ended = notes.containsKey(Outbox.END);
    page.add(batches[1], urgent || failed || ended);
    if (failed || (driver && urgent)) { // What an executor has sent is safe here, unless the driver dies too.
      log.hurry();
    }
    if (ended) {
      end(jvm);
    }
    return pace(jvm, driver && running > 1);
  }

  /** At most 25 messages a second arrive, or 100 while someone watches. A JVM with much to say samples less often. */
  private long[] pace(Reporter jvm, boolean onlyDrives) {
    if (page.watched()) {
      return new long[] {Math.max(1000, 10L * running), running <= SMALL_APPLICATION ? 1000 : 4000};
    }
    long age = jvm.heardAt - jvm.joinedAt;
    boolean closely = age < YOUNG_JVM && running <= SMALL_APPLICATION;
    boolean wordy = jvm.characters > CHARACTERS_A_SECOND * (age / 1000 + 5);
    return new long[] {Math.max(2000, 40L * running), !closely ? 4000 : onlyDrives || wordy ? 2000 : 1000};
  }

  private Reporter reporter(String id) {
    if (!jvms.containsKey(id)) {
      jvms.put(id, new Reporter(id));
      running++;
    }
    return jvms.get(id);
  }

  private void end(Reporter jvm) {
    if (!jvm.ended) {
      jvm.ended = true;
      running--;
      notifyAll();
    }
  }

  /** Of a name such as {@code collect at job.py:41}, only the action is kept. */
  synchronized void stageSubmitted(String name) {
    Matcher match = ACTION.matcher(String.valueOf(name));
    action = match.lookingAt() ? match.group(1) : "";
  }

  /** Spark writes the reason to the event log itself. A watcher gets it here, as from Spark's REST API. */
  synchronized void removed(String id, String reason) {
    Reporter jvm = jvms.get(id);
    if (jvm != null) {
      Batch batch = new Batch(jvm, jvm.next);
      batch.note("removed", reason.substring(0, Math.min(reason.length(), LONGEST_REASON)));
      page.add(batch, true);
      if (!jvm.ended) {
        log.writeAtOnce(jvm);
      }
      log.hurry();
      end(jvm);
    }
  }

  /** Posts what is due, and forgets the JVMs that are long gone. */
  synchronized void write() {
    log.write(jvms.values());
    long now = Guard.millis();
    if (now - prunedAt > FORGOTTEN / 10) {
      prunedAt = now;
      for (Reporter jvm : jvms.values().toArray(new Reporter[0])) {
        if (jvm.unlogged == null && now - jvm.heardAt > (jvm.ended ? FORGOTTEN / 10 : FORGOTTEN)) {
          end(jvms.remove(jvm.id));
        }
      }
    }
  }

  /** Spark has told the executors to stop, and each now sends its last sample. Waits while those keep coming. */
  synchronized void close() throws InterruptedException {
    long until = Guard.millis() + LONGEST_FAREWELL;
    for (int before = -1; running > 0 && running != before && Guard.millis() < until; ) {
      before = running;
      wait(LAST_WORDS);
    }
    log.close(jvms.values());
  }
}
