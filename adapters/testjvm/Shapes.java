import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;

/** Heaps of known shape. Builds those that its arguments name, says "ok", and waits for input to end. */
public class Shapes {
    static final int MIB = 1 << 20;

    static class Node { Node next; }
    static class Point { long x; Object label; int y; }
    static class Vertex { Vertex a, b, c, d; long weight; }
    static class Wide extends Vertex { Vertex e, f, g, h, i, j, k, l; }
    static class Page { Page[] links; }
    static class Link { Link previous, next; }
    static class Index { final Map<Integer, Map<Integer, long[]>> entries = new HashMap<>(); }
    static class Recent extends LinkedHashMap<Integer, byte[]> {}

    /** Each class loader defines it anew, with statics of its own. */
    public static class Plugin {
        static byte[] table = new byte[MIB / 16];
        final long[] state = new long[16];
        final Runnable task = () -> {};
    }

    /** As a compiler of scripts does, it gives each class a new name. */
    static class Renamer extends ClassLoader {
        Class<?> define(int number) throws Exception {
            byte[] code = Files.readAllBytes(Paths.get(Shapes.class.getResource("Shapes$Plugin.class").toURI()));
            String name = String.format("Script%07d", number);
            code = new String(code, "ISO-8859-1").replace("Shapes$Plugin", name).getBytes("ISO-8859-1");
            return Class.forName(defineClass(name, code, 0, code.length).getName(), true, this);
        }
    }

    static class Worker extends Thread {
        final byte[] buffer = new byte[MIB / 8];

        @Override public void run() {
            SCRATCH.set(new long[MIB / 128]);
            while (true) java.util.concurrent.locks.LockSupport.park();
        }
    }

    static final ThreadLocal<long[]> SCRATCH = new ThreadLocal<>();
    static final List<Object> LOADERS = new ArrayList<>(), PLUGINS = new ArrayList<>();
    static final List<Class<?>> SCRIPTS = new ArrayList<>();
    static final Random RANDOM = new Random(1);
    static Point[] points;
    static Node chain;
    static Recent recent;
    static List<byte[]> inOrder;
    static Map<Integer, byte[]> byKey;
    static Map<Long, String> table;
    static Object soft, weak, held;
    static String secret;
    final Index index = new Index();
    final List<String[]> kept = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Shapes shapes = new Shapes();
        List<int[]> local = new LinkedList<>();
        for (String arg : args) {
            String[] words = arg.split("=");
            shapes.build(words[0], Integer.parseInt(words[1]), local);
        }
        System.out.println("ok");
        while (System.in.read() >= 0) System.out.println(local.size() + shapes.kept.size());
        System.exit(0);
    }

    void build(String shape, int n, List<int[]> local) throws Exception {
        switch (shape) {
            case "points":
                points = new Point[n];
                for (int i = 0; i < n; i++) points[i] = new Point();
                break;
            case "chain":
                for (int i = 0; i < n; i++) {
                    Node node = new Node();
                    node.next = chain;
                    chain = node;
                }
                break;
            case "nested":
                for (int i = 0; i < n; i++) index.entries.computeIfAbsent(i % 100, k -> new HashMap<>()).put(i, new long[126]);
                break;
            case "recent":
                recent = new Recent();
                for (int i = 0; i < n; i++) recent.put(i, new byte[8192]);
                break;
            case "shared":
                inOrder = new ArrayList<>();
                byKey = new TreeMap<>();
                for (int i = 0; i < n; i++) inOrder.add(new byte[8192]);
                for (int i = 0; i < n; i++) byKey.put(i, inOrder.get(i));
                break;
            case "table":
                table = new HashMap<>();
                for (long i = 0; i < n; i++) table.put(i * 0x9E3779B97F4A7C15L, "the value of a record that has number " + i);
                break;
            case "boxes":
                Set<Integer> boxes = new HashSet<>();
                for (int i = 0; i < n; i++) boxes.add(i * 0x9E3779B9);
                held = boxes;
                break;
            case "linked":
                List<Long> linked = new LinkedList<>();
                for (long i = 0; i < n; i++) linked.add(i);
                held = linked;
                break;
            case "ring":
                Link first = new Link(), last = first;
                for (int i = 1; i < n; i++) {
                    (last.next = new Link()).previous = last;
                    last = last.next;
                }
                held = (first.previous = last).next = first;
                break;
            case "tree":
                Map<Integer, Integer> tree = new TreeMap<>();
                for (int i = 0; i < n; i++) tree.put(i, -i);
                held = tree;
                break;
            case "graph":
            case "wide":
                held = vertices(n, shape.equals("wide"))[0];
                break;
            case "web":
                Page[] pages = new Page[n];
                for (int i = 0; i < n; i++) pages[i] = new Page();
                for (Page page : pages) page.links = picks(pages, 24);
                held = pages;
                break;
            case "rows":
                String[] words = new String[n / 8];
                for (int i = 0; i < words.length; i++) words[i] = "word " + i;
                List<String[]> rows = new ArrayList<>();
                for (int i = 0; i < n; i++) rows.add(picks(words, 16));
                held = rows;
                break;
            case "buffers":
                byte[][] buffers = new byte[n][MIB - 64];
                for (byte[] buffer : buffers) RANDOM.nextBytes(buffer);
                held = buffers;
                break;
            case "local":
                for (int i = 0; i < n; i++) local.add(new int[1020]);
                break;
            case "workers":
                for (int i = 0; i < n; i++) new Worker().start();
                Thread.sleep(300);
                break;
            case "loaders":
                for (int i = 0; i < n; i++) LOADERS.add(plugin().getClass().getClassLoader());
                break;
            case "plugins":
                for (int i = 0; i < n; i++) PLUGINS.add(plugin());
                break;
            case "scripts":
                for (int i = 0; i < n; i++) SCRIPTS.add(new Renamer().define(i));
                break;
            case "grown":
                java.lang.reflect.Field grown = SCRIPTS.get(0).getDeclaredField("table");
                grown.setAccessible(true);
                grown.set(null, new byte[n * MIB]);
                break;
            case "soft": soft = new SoftReference<>(new byte[n * MIB]); break;
            case "weak": weak = new WeakReference<>(new byte[n * MIB]); break;
            case "secret": secret = String.join("", Collections.nCopies(n, new StringBuilder("2retnuh").reverse())); break;
            case "fill":
                while (true) keep(n);
            case "leak":
                System.out.println("ok");
                while (true) {
                    keep(n);
                    for (int i = 0; i < n; i++) weak = new byte[400];
                    Thread.sleep(10);
                }
            default: throw new IllegalArgumentException(shape);
        }
    }

    static <T> T pick(T[] from) { return from[RANDOM.nextInt(from.length)]; }

    static <T> T[] picks(T[] from, int count) {
        T[] picks = Arrays.copyOf(from, count);
        for (int i = 0; i < count; i++) picks[i] = pick(from);
        return picks;
    }

    /** Each refers to four others at random, or to twelve. */
    static Vertex[] vertices(int n, boolean wide) {
        Vertex[] all = new Vertex[n];
        for (int i = 0; i < n; i++) all[i] = wide ? new Wide() : new Vertex();
        for (Vertex v : all) {
            v.a = pick(all); v.b = pick(all); v.c = pick(all); v.d = pick(all);
            if (!wide) continue;
            Wide w = (Wide) v;
            w.e = pick(all); w.f = pick(all); w.g = pick(all); w.h = pick(all);
            w.i = pick(all); w.j = pick(all); w.k = pick(all); w.l = pick(all);
        }
        return all;
    }

    static Object plugin() throws Exception {
        URL[] path = {Shapes.class.getProtectionDomain().getCodeSource().getLocation()};
        return new URLClassLoader(path, null).loadClass("Shapes$Plugin").getConstructor().newInstance();
    }

    void keep(int n) {
        for (int i = 0; i < n; i++) kept.add((i + " GET /index.html 200").split(" "));
    }
}
