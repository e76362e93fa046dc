package hmtop.cluster;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** YARN's daemons in one JVM, configured by the site files on the classpath. Prints each name once it is up. */
public final class Daemons {
  public static void main(String[] arguments) {
    DefaultMetricsSystem.setMiniClusterMode(true); // or their metrics' names collide
    try {
      start(new ResourceManager(), "ResourceManager");
      start(new NodeManager(), "NodeManager");
      start(new JobHistoryServer(), "JobHistoryServer");
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1); // the daemons that did start would keep the JVM alive
    }
  }

  private static void start(Service daemon, String name) {
    daemon.init(new YarnConfiguration(new JobConf()));
    daemon.start();
    System.out.println(name);
  }
}
