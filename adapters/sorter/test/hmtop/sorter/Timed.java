package hmtop.sorter;

import java.lang.management.ManagementFactory;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;

/** Prints the CPU time that the sorter named by {@code timed.sorter} takes for each spill. */
public final class Timed extends Configured implements IndexedSorter {
  private IndexedSorter sorter;

  static long nanoseconds(IndexedSorter sorter, IndexedSortable buffer, int from, int to, Progressable task) {
    long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    sorter.sort(buffer, from, to, task);
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began;
  }

  @Override
  public void sort(IndexedSortable buffer, int from, int to) {
    sort(buffer, from, to, null);
  }

  @Override
  public void sort(IndexedSortable buffer, int from, int to, Progressable task) {
    if (sorter == null) {
      sorter = getConf().getInstances("timed.sorter", IndexedSorter.class).get(0);
    }
    System.out.println("sorted " + (to - from) + " in " + nanoseconds(sorter, buffer, from, to, task));
  }
}
