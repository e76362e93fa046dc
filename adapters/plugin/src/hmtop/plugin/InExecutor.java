package hmtop.plugin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;

/** The plugin in an executor, or in local mode in the driver that runs the tasks. */
final class InExecutor implements ExecutorPlugin {
  private static final int MOST_FRAMES = 40, MOST_CAUSES = 10;
  /** What is looked for in an error's message, and what is sent for it. The message itself could quote user data. */
  private static final String[][] SHORTAGES = {
    {"Java heap space", "Java heap space"},
    {"GC overhead limit", "GC overhead limit exceeded"},
    {"irect buffer memory", "Direct buffer memory"},
    {"direct memory", "Direct buffer memory"},
    {"Metaspace", "Metaspace"},
    {"native thread", "unable to create native thread"},
    {"Requested array size", "Requested array size exceeds VM limit"},
    {"Unable to acquire", "Unable to acquire execution memory"},
  };

  private final Guard guard = new Guard();
  private volatile Sampler sampler;
  private volatile Thread hook;

  @Override
  public void init(PluginContext context, Map<String, String> settings) {
    guard.run(() -> {
      sampler = new Sampler(context.executorID(), context::ask, guard);
      sampler.start();
      // A cluster often sends SIGTERM just after the driver has said to stop, and Spark's own hook then waits for nothing.
      hook = new Thread(() -> guard.run(sampler::stop), "hmtop-shutdown");
      Runtime.getRuntime().addShutdownHook(hook);
    });
  }

  // These three run on the task's thread. They catch for themselves, since a full heap has no room for a lambda.

  @Override
  public void onTaskStart() {
    try {
      if (guard.on()) {
        sampler.tasks.start();
      }
    } catch (Throwable fault) {
      guard.report(fault);
    }
  }

  @Override
  public void onTaskSucceeded() {
    try {
      sampler.tasks.end(true);
    } catch (Throwable fault) {
      guard.report(fault);
    }
  }

  @Override
  public void onTaskFailed(TaskFailedReason reason) {
    try {
      sampler.tasks.end(false);
      if (guard.on() && reason instanceof ExceptionFailure && ((ExceptionFailure) reason).exception().isDefined()) {
        tell(((ExceptionFailure) reason).exception().get());
      }
    } catch (Throwable fault) {
      guard.report(fault);
    }
  }

  private void tell(Throwable thrown) {
    for (int depth = 0; thrown != null && depth < MOST_CAUSES; depth++, thrown = thrown.getCause()) {
      for (String[] shortage : SHORTAGES) {
        if (thrown instanceof OutOfMemoryError && String.valueOf(thrown.getMessage()).contains(shortage[0])) {
          List<String> frames = new ArrayList<>();
          for (StackTraceElement at : thrown.getStackTrace()) {
            if (frames.size() < MOST_FRAMES) {
              String line = at.getLineNumber() > 0 ? at.getFileName() + ":" + at.getLineNumber() : "Unknown Source";
              frames.add(at.getClassName() + "." + at.getMethodName() + "(" + line + ")");
            }
          }
          Map<String, Object> error = new HashMap<>();
          error.put("message", shortage[1]);
          error.put("frames", frames);
          sampler.ranOutOfMemory(error);
          return;
        }
      }
    }
  }

  @Override
  public void shutdown() {
    guard.run(() -> sampler.stop());
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (RuntimeException exitingOrNeverAdded) {
      // Either way there is none to remove.
    }
  }
}
