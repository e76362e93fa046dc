import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** The peer of the speed benchmark: has VisualVM's library find a dump's largest objects by retained size. */
public final class VisualVm {
  public static void main(String[] args) throws Exception {
    for (Object found : HeapFactory.createHeap(new File(args[0])).getBiggestObjectsByRetainedSize(15)) {
      System.out.println(((Instance) found).getRetainedSize());
    }
  }
}
