import java.io.File;
import java.io.IOException;
import org.netbeans.lib.profiler.heap.HeapFactory;
import org.netbeans.lib.profiler.heap.Instance;

/** Prints the objects of a dump that retain most. */
public class Biggest {
    public static void main(String[] args) throws IOException {
        for (Object each : HeapFactory.createHeap(new File(args[0])).getBiggestObjectsByRetainedSize(5)) {
            Instance instance = (Instance) each;
            System.out.println(instance.getJavaClass().getName() + " " + instance.getRetainedSize());
        }
    }
}
