package hmtop.sorter;

import java.io.IOException;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The class for {@code map.sort.class}. Hadoop makes one for each map, which sorts a spill at a time. */
public final class SpillSorter implements IndexedSorter {
  private static final Logger LOG = LoggerFactory.getLogger(SpillSorter.class);
  /** QuickSort is done with fewer before the library would have loaded. */
  private static final int FEWEST_RECORDS = 1000;

  private static final int CHECKS = 100;

  private boolean announced;
  private boolean declined;

  @Override
  public void sort(IndexedSortable buffer, int from, int to) {
    sort(buffer, from, to, null);
  }

  /** Whatever stops the prefix sort leaves every record in the index, for QuickSort to start over. */
  @Override
  public void sort(IndexedSortable buffer, int from, int to, Progressable task) {
    try {
      if (!declined && sortByPrefix(buffer, from, to, task)) {
        return;
      }
    } catch (Exception | LinkageError | OutOfMemoryError cause) {
      declined = true;
      Object reason = cause instanceof UnsupportedOperationException ? cause.getMessage() : cause;
      LOG.warn("hmtop leaves the sort to Hadoop's QuickSort: " + reason);
    }
    new QuickSort().sort(buffer, from, to, task);
  }

  /** The index is not kept, since Hadoop lets go of its buffer before the merge. */
  private boolean sortByPrefix(IndexedSortable buffer, int from, int to, Progressable task)
      throws IOException, ReflectiveOperationException {
    SpillIndex index = new SpillIndex(buffer);
    if (to - from < FEWEST_RECORDS) {
      return false;
    }
    try (Workspace workspace = new Workspace(to - from)) {
      new PrefixSort(index, workspace, task).sort(from, to);
    }
    spotCheck(buffer, from, to);
    if (!announced) {
      announced = true;
      LOG.info("hmtop sorts the spills");
    }
    return true;
  }

  /** A comparator is known by its name, and a vendor or a job's jar may have another class of that name. */
  private static void spotCheck(IndexedSortable buffer, int from, int to) {
    for (int step = (to - from) / CHECKS, record = from; record + step < to; record += step) {
      if (buffer.compare(record, record + 1) > 0 || buffer.compare(record, record + step) > 0) {
        throw new UnsupportedOperationException("the job's comparator has another order than Hadoop's");
      }
    }
  }
}
