package hmtop.hive;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.UDFType;

/** A function that leaks: it keeps every text that it is given, and returns its length. */
@UDFType(deterministic = false)
@SuppressWarnings("deprecation")
public final class Remember extends UDF {
  private static final List<String> SEEN = new ArrayList<>();

  public int evaluate(String text) {
    SEEN.add(text);
    return text.length();
  }
}
