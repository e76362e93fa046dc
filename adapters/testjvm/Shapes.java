import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.*;

/** Heaps of known shape. Builds those that its arguments name, says "ok", and waits for input to end. */
public class Shapes {
    static final int MIB = 1 << 20;

    static class Node { Node next; }
    static class Point { long x; Object label; int y; }
    static class Index { final Map<Integer, Map<Integer, long[]>> entries = new HashMap<>(); }
    static class Recent extends LinkedHashMap<Integer, byte[]> {}

    static class Worker extends Thread {
        final byte[] buffer = new byte[MIB / 8];

        @Override public void run() {
            SCRATCH.set(new long[MIB / 128]);
            while (true) java.util.concurrent.locks.LockSupport.park();
        }
    }

    static final ThreadLocal<long[]> SCRATCH = new ThreadLocal<>();
    static Point[] points;
    static Node chain;
    static Recent recent;
    static List<byte[]> inOrder;
    static Map<Integer, byte[]> byKey;
    static Map<Long, String> table;
    static Object soft, weak;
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
            case "local":
                for (int i = 0; i < n; i++) local.add(new int[1020]);
                break;
            case "workers":
                for (int i = 0; i < n; i++) new Worker().start();
                Thread.sleep(300);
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

    void keep(int n) {
        for (int i = 0; i < n; i++) kept.add((i + " GET /index.html 200").split(" "));
    }
}
