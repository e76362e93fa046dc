package org.apache.hadoop.mapred;

/** Puppets under the names of Hadoop's task launchers, to stage faults that a real task has only by chance. */
final class YarnChild {
  public static void main(String[] args) throws Exception {
    Class.forName("Puppet").getMethod("main", String[].class).invoke(null, (Object) args);
  }
}

final class Child {
  public static void main(String[] args) throws Exception {
    YarnChild.main(args);
  }
}
