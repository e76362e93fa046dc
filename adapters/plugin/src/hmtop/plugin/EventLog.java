package hmtop.plugin;

import com.codahale.metrics.Gauge;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.LiveListenerBus;

/**
 * Posts batches to Spark's listener bus, which writes them to the event log. Spark drops events when a queue is full,
 * so at most one of these is ever in a queue, and none joins a queue that is half full.
 */
final class EventLog {
  /** Each event flushes the log. */
  private static final long PERIOD = 20_000;
  /** Old parts of a rolling log may be gone. */
  private static final long DESCRIBE_AGAIN = 900_000;
  private static final int LARGEST_EVENT = 512 << 10, LARGEST_BACKLOG = 3 << 20, LARGEST_BATCH = 8 << 10;

  private final SparkContext spark;
  private final LiveListenerBus bus;
  private final ArrayDeque<Batch> backlog = new ArrayDeque<>();
  private long weight;
  private long dueAt = Guard.millis() + PERIOD / 2;
  /** How many events the bus had taken, once it had taken the last of these. */
  private long position;

  EventLog(SparkContext spark) {
    this.spark = spark;
    bus = spark.listenerBus();
  }

  /** The one to which a JVM's rows from that number on are added. */
  Batch batch(Reporter jvm, long first) {
    if (jvm.unlogged != null && (jvm.unlogged.next != first || jvm.unlogged.weight() > LARGEST_BATCH)) {
      seal(jvm);
    }
    return jvm.unlogged = jvm.unlogged == null ? new Batch(jvm, first) : jvm.unlogged;
  }

  private void seal(Reporter jvm) {
    if (jvm.unlogged != null) {
      backlog.add(jvm.unlogged.sealed());
      weight += jvm.unlogged.weight();
      jvm.unlogged = null;
    }
    while (weight > LARGEST_BACKLOG) {
      weight -= backlog.removeFirst().weight();
    }
  }

  void hurry() {
    dueAt = Guard.millis();
  }

  /** A bus that is stopping drops events in silence, so they then wait for {@link #close}. */
  void write(Collection<Reporter> jvms) {
    if (Guard.millis() >= dueAt) {
      dueAt = Guard.millis() + PERIOD;
      jvms.forEach(this::seal);
    }
    if (!backlog.isEmpty() && !spark.isStopped() && hasRoom(true)) {
      bus.post(event(LARGEST_EVENT));
      position = posted();
    }
  }

  /** For a JVM that was lost. Its job may fail with it, and the driver exit with no further turn and no close. */
  void writeAtOnce(Reporter jvm) {
    seal(jvm);
    if (backlog.isEmpty() || !hasRoom(true)) {
      return;
    }
    ArrayDeque<Batch> held = backlog.clone();
    long heldWeight = weight, before = posted();
    bus.post(event(LARGEST_EVENT));
    position = posted();
    if (position == before) { // the bus has stopped
      backlog.clear();
      backlog.addAll(held);
      weight = heldWeight;
      held.forEach(batch -> batch.jvm.describedAt = null);
    }
  }

  /** Spark 3 stops the bus before the plugins, and the log after them. Then nothing else writes to it. */
  void close(Collection<Reporter> jvms) {
    jvms.forEach(this::seal);
    boolean signalled =
        Thread.getAllStackTraces().keySet().stream().anyMatch(each -> each.getName().matches("SIG\\w+ handler"));
    if ((signalled || !backlog.isEmpty()) && hasRoom(false)) {
      Observations event = event(LARGEST_BACKLOG);
      event.hmtopSignalled = signalled;
      long before = posted();
      bus.post(event);
      if (posted() == before && spark.eventLogger().isDefined()) {
        spark.eventLogger().get().onOtherEvent(event);
      }
    }
  }

  private long posted() {
    return bus.metrics().numEventsPosted().getCount();
  }

  private boolean hasRoom(boolean alone) {
    long later = posted() - position;
    int usual = spark.conf().getInt("spark.scheduler.listenerbus.eventqueue.capacity", 10_000);
    for (Map.Entry<String, Gauge<?>> gauge : bus.metrics().metricRegistry().getGauges().entrySet()) {
      String[] name = gauge.getKey().split("\\.");
      if (name.length == 3 && name[2].equals("size")) {
        long size = ((Number) gauge.getValue().getValue()).longValue();
        int capacity = spark.conf().getInt("spark.scheduler.listenerbus.eventqueue." + name[1] + ".capacity", usual);
        if (2 * size >= capacity || (alone && size > later)) {
          return false;
        }
      }
    }
    return true;
  }

  private Observations event(int largest) {
    Observations event = new Observations();
    event.hmtopBatches = new ArrayList<>();
    long now = Guard.millis();
    for (long left = weight - largest; weight > left && !backlog.isEmpty(); ) {
      Batch batch = backlog.removeFirst();
      weight -= batch.weight();
      boolean describe = batch.jvm.describedAt == null || now - batch.jvm.describedAt > DESCRIBE_AGAIN;
      if (describe) {
        batch.jvm.describedAt = now;
      }
      event.hmtopBatches.add(batch.json(describe));
    }
    return event;
  }
}
