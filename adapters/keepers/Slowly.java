import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** A function for Pig that copies its argument at a pace that can be watched. */
public final class Slowly extends EvalFunc<String> {
  private int records;

  @Override public String exec(Tuple input) throws IOException {
    try {
      Keepers.pace(records++);
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
    return input.get(0) + " " + input.get(0);
  }
}
