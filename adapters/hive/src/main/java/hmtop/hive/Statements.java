package hmtop.hive;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.processors.CommandProcessor;
import org.apache.hadoop.hive.ql.processors.CommandProcessorFactory;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Hive's driver without a server. Reads a statement from each line of standard input, and answers with its rows,
 * each after a tab, and then OK or FAILED. What Hive's own shell would show goes to standard error.
 */
public final class Statements {
  public static void main(String[] arguments) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    HiveConf conf = new HiveConf(SessionState.class);
    SessionState session = SessionState.start(conf);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String statement; (statement = input.readLine()) != null; ) {
      try {
        for (Object row : run(statement.trim(), conf)) {
          answers.println("\t" + row);
        }
        answers.println("OK");
      } catch (Exception error) {
        error.printStackTrace();
        answers.println("FAILED");
      }
      answers.flush();
    }
    session.close();
    System.exit(0);
  }

  private static List<Object> run(String statement, HiveConf conf) throws Exception {
    String[] words = statement.split("\\s+");
    List<Object> rows = new ArrayList<>();
    try (CommandProcessor processor = CommandProcessorFactory.get(words, conf)) {
      if (processor instanceof IDriver) {
        processor.run(statement);
        for (List<Object> batch = new ArrayList<>(); ((IDriver) processor).getResults(batch); batch.clear()) {
          rows.addAll(batch);
        }
      } else {
        processor.run(statement.substring(words[0].length()).trim()); // SET, RESET, ADD JAR
      }
    }
    return rows;
  }
}
