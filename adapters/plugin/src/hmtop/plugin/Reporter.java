package hmtop.plugin;

/** What the driver knows of one JVM that sends it rows. */
final class Reporter {
  final String id;
  Object description;
  /** The number of the row that is expected next. */
  long next;
  final long joinedAt = Guard.millis();
  long heardAt;
  /** That its rows have taken in the event log. */
  long characters;
  boolean ended;

  /** The rows that wait for the event log. */
  Batch unlogged;
  /** When its description last went there. */
  Long describedAt;
  /** The place of its first batch on the live page. */
  long firstShown = -1;

  Reporter(String id) {
    this.id = id;
  }
}
