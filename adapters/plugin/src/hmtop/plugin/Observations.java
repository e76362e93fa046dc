package hmtop.plugin;

import java.util.List;
import java.util.Map;
import org.apache.spark.scheduler.SparkListenerEvent;

/** The event that Spark writes to its log, under this class's name and with its public fields. */
public final class Observations implements SparkListenerEvent {
  public int hmtopVersion = Row.VERSION;
  public List<Map<String, Object>> hmtopBatches;
  /** In the last event: a signal, such as a timeout's, ends the driver. Between two jobs nothing else shows it. */
  public boolean hmtopSignalled;

  public boolean logEvent() {
    return true;
  }
}
