package hmtop.plugin;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.SparkContext;
import scala.runtime.AbstractFunction1;

/** Serves the latest batches at /hmtop/?since=N of Spark's own UI, behind whatever guards that. */
final class LivePage {
  private static final int LARGEST = 2 << 20;
  private static final long LONGEST_WAIT = 500, ATTENTION = 30_000;

  final Streams streams = new Streams();
  private final ArrayDeque<Batch> batches = new ArrayDeque<>();
  private volatile String application;
  private long oldest, weight, newsUntil;
  private volatile long askedAt = Guard.millis() - ATTENTION;

  boolean watched() {
    return Guard.millis() - askedAt < ATTENTION;
  }

  /** News ends a watcher's wait, since the UI closes as soon as an application has failed. */
  synchronized void add(Batch batch, boolean news) {
    if (batch.jvm.firstShown < 0) {
      batch.jvm.firstShown = oldest + batches.size();
    }
    batches.add(batch.sealed());
    for (weight += batch.weight(); weight > LARGEST; oldest++) {
      weight -= batches.removeFirst().weight();
    }
    if (news) {
      newsUntil = oldest + batches.size();
      notifyAll();
    }
  }

  private Map<String, Object> since(long since) throws InterruptedException {
    askedAt = Guard.millis();
    Batch[] all;
    long place;
    synchronized (this) {
      if (since > 0 && since >= newsUntil) {
        wait(LONGEST_WAIT);
      }
      all = batches.toArray(new Batch[0]);
      place = oldest;
    }
    boolean missed = since < place;
    List<Map<String, Object>> told = new ArrayList<>();
    Set<Reporter> seen = new HashSet<>();
    for (Batch batch : all) {
      if (place++ >= since) {
        told.add(batch.json(seen.add(batch.jvm) && (missed || batch.jvm.firstShown >= since)));
      }
    }
    Map<String, Object> page = new LinkedHashMap<>();
    page.put("hmtopVersion", Row.VERSION);
    page.put("application", application);
    page.put("now", System.currentTimeMillis());
    page.put("streams", streams.latest());
    page.put("next", place);
    page.put("hmtopBatches", told);
    return page;
  }

  /** By reflection, since the types of servlets and of Jetty differ between Spark's releases. */
  void attach(SparkContext spark, String application) {
    this.application = application;
    try {
      if (spark.ui().isDefined()) {
        Class<?> jetty = Class.forName("org.apache.spark.ui.JettyUtils");
        Object responder = Class.forName("org.apache.spark.ui.JettyUtils$ServletParams").getConstructors()[0]
            .newInstance(new Unchanged(), "application/json", new Answer());
        Object ui = spark.ui().get();
        Object handler = method(jetty, "createServletHandler", 4).invoke(null, "/hmtop", responder, spark.conf(), "");
        method(Class.forName("org.apache.spark.ui.WebUI"), "attachHandler", 1).invoke(ui, handler);
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError fault) {
      Guard.warn("hmtop's plugin cannot add its page to this UI, so it only writes to the event log", fault);
    }
  }

  private static Method method(Class<?> type, String name, int parameters) throws NoSuchMethodException {
    for (Method method : type.getDeclaredMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters) {
        return method;
      }
    }
    throw new NoSuchMethodException(name);
  }

  private static final class Unchanged extends AbstractFunction1<Object, Object> {
    @Override
    public Object apply(Object request) {
      return request;
    }
  }

  /** Spark answers an IllegalArgumentException with status 400. */
  private final class Answer extends AbstractFunction1<Object, Object> {
    private ObjectMapper json;

    @Override
    public Object apply(Object request) {
      try {
        String since = (String) request.getClass().getMethod("getParameter", String.class).invoke(request, "since");
        json = json == null ? new ObjectMapper() : json;
        return json.writeValueAsString(since(since != null && since.matches("\\d{1,18}") ? Long.parseLong(since) : 0));
      } catch (ReflectiveOperationException | IOException | InterruptedException stopping) {
        throw new IllegalArgumentException("hmtop's plugin cannot answer");
      }
    }
  }
}
