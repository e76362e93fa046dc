package hmtop.jobs;

/** What leaking code keeps. Its bulk is in fields, so a class histogram names it and not an array. */
final class LeakedRecord {
  static final int BYTES = 128;

  long id, a, b, c, d, e, f, g, h, i, j, k, l, m;

  LeakedRecord(long id) {
    this.id = id;
  }
}
