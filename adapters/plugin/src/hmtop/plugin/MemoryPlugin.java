package hmtop.plugin;

import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * The class that {@code spark.plugins} names. It observes memory and judges nothing:
 *
 * <pre>
 * each JVM: Sampler -> Outbox -> (Spark's RPC) -> driver: Inbox -> EventLog, LivePage
 * </pre>
 */
public final class MemoryPlugin implements SparkPlugin {
  @Override
  public DriverPlugin driverPlugin() {
    return new InDriver();
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new InExecutor();
  }
}
