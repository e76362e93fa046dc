import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** A local job whose task keeps its records in a given way: Keepers WAY INPUT. It says "ok" once it has begun. */
public final class Keepers {
  private static final int RECORDS_A_TICK = 20;

  static final class Visit {
    final String[] words;
    Visit previous;

    Visit(String line) { words = line.split(" "); }
  }

  static final class Index {
    final Map<String, Map<String, List<String>>> entries = new TreeMap<>();
  }

  static final class Recent extends LinkedHashMap<String, String[]> {}

  public static final class Clicks extends Mapper<LongWritable, Text, Text, Text> {
    private static final Set<String> SEEN = new HashSet<>();
    private static final ThreadLocal<List<String[]>> PENDING = ThreadLocal.withInitial(ArrayList::new);
    private final List<String[]> kept = new ArrayList<>();
    private final Index index = new Index();
    private final Cache<String, String[]> cache = CacheBuilder.newBuilder().build();
    private final Recent recent = new Recent();
    private final Queue<Visit> queue = new ConcurrentLinkedQueue<>();
    private final StringBuilder report = new StringBuilder();
    private final MapWritable totals = new MapWritable();
    private final List<Consumer<String>> listeners = new ArrayList<>();
    private final Map<String, String> dictionary = new HashMap<>();
    private Visit last;
    private String way;
    private int records;

    @Override protected void setup(Context context) {
      way = context.getConfiguration().get("keepers.way");
      for (int i = 0; way.equals("dictionary") && i < 200_000; i++) dictionary.put("word" + i, "meaning " + i);
    }

    @Override protected void map(LongWritable offset, Text text, Context context) throws IOException, InterruptedException {
      String line = text.toString(), key = offset + line;
      switch (way) {
        case "field": kept.add(line.split(" ")); break;
        case "static": SEEN.add(key); break;
        case "thread-local": PENDING.get().add(line.split(" ")); break;
        case "nested":
          index.entries.computeIfAbsent(line.substring(0, 2), k -> new HashMap<>())
              .computeIfAbsent(key, k -> new ArrayList<>()).add(line);
          break;
        case "library": cache.put(key, line.split(" ")); break;
        case "subclass": recent.put(key, line.split(" ")); break;
        case "queue": queue.add(new Visit(line)); break;
        case "builder": report.append(line).append(key); break;
        case "writables": totals.put(new Text(key), new Text(text)); break;
        case "listeners": listeners.add(prefix -> System.out.println(prefix + line + key)); break;
        case "chain":
          Visit visit = new Visit(line);
          visit.previous = last;
          last = visit;
          break;
        case "reduce":
          context.write(new Text("everybody"), text);
          return;
        default: line.split(" ");
      }
      pace(records++);
    }
  }

  public static final class Sessions extends Reducer<Text, Text, Text, Text> {
    @Override protected void reduce(Text key, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      List<String[]> all = new ArrayList<>();
      for (Text value : values) {
        pace(all.size());
        all.add(value.toString().split(" "));
      }
      context.write(key, new Text(all.size() + " clicks"));
    }
  }

  static void pace(int records) throws InterruptedException {
    if (records == 0) System.out.println("ok");
    if (records % RECORDS_A_TICK == 0) Thread.sleep(10);
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.set("keepers.way", args[0]);
    conf.set("keepers.password", "hunter2");
    conf.set("hadoop.tmp.dir", System.getProperty("java.io.tmpdir"));
    conf.set("mapreduce.jobtracker.staging.root.dir", System.getProperty("java.io.tmpdir"));
    conf.setInt("mapreduce.task.io.sort.mb", 4);
    conf.setFloat("mapreduce.reduce.input.buffer.percent", Float.parseFloat(System.getProperty("segments", "0")));
    Job job = Job.getInstance(conf, args[0]);
    job.setMapperClass(Clicks.class);
    job.setReducerClass(Sessions.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputFormatClass(NullOutputFormat.class);
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileInputFormat.setMinInputSplitSize(job, Long.MAX_VALUE);
    job.submit();
    System.in.read();
    System.exit(0);
  }
}
