package hmtop.plugin;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;

/** The plugin in the driver. It samples the driver's own JVM, and passes on what all JVMs send. */
final class InDriver implements DriverPlugin {
  private static final long[] STOP = {};
  private static final long WRITER_NAP = 500_000_000;

  private final Guard guard = new Guard();
  private SparkContext spark;
  private volatile Inbox inbox;
  private Sampler sampler;

  @Override
  public Map<String, String> init(SparkContext spark, PluginContext context) {
    this.spark = spark;
    guard.run(() -> {
      inbox = new Inbox(new EventLog(spark), new LivePage());
      if (!spark.isLocal()) {
        sampler = new Sampler(Inbox.DRIVER, this::receive, new Guard());
        sampler.start();
      }
    });
    return Collections.emptyMap();
  }

  /** By now the UI and the listener bus run. */
  @Override
  public void registerMetrics(String application, PluginContext context) {
    guard.run(() -> {
      spark.listenerBus().addToManagementQueue(new Listener());
      guard.repeat("hmtop-writer", () -> {
        LockSupport.parkNanos(WRITER_NAP);
        guard.run(inbox::write);
      }, () -> {});
      inbox.page.attach(spark, application);
    });
  }

  /** A reply of null makes the sender try again. */
  @Override
  public Object receive(Object message) {
    try {
      return guard.on() ? inbox.receive((Object[]) message) : STOP;
    } catch (Throwable fault) {
      guard.report(fault);
      return guard.on() ? null : STOP;
    }
  }

  @Override
  public void shutdown() {
    guard.run(() -> {
      if (sampler != null) {
        sampler.stop();
      }
      inbox.close();
    });
    guard.switchOff();
  }

  private final class Listener extends SparkListener {
    @Override
    public void onStageSubmitted(SparkListenerStageSubmitted event) {
      guard.run(() -> inbox.stageSubmitted(event.stageInfo().name()));
    }

    @Override
    public void onOtherEvent(SparkListenerEvent event) {
      guard.run(() -> inbox.page.streams.take(event));
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
      guard.run(() -> inbox.removed(event.executorId(), String.valueOf(event.reason())));
    }
  }
}
