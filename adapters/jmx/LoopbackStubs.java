package hmtop.jmx;

/**
 * The only code that hmtop loads into a task, just before it starts the JDK's JMX agent there.
 *
 * <p>An agent that is bound to loopback still names its machine's public address in the stubs that it hands
 * out. Only this property changes that, and no attach command can set one.
 */
public final class LoopbackStubs {
  public static void agentmain(String arguments) {
    System.setProperty("java.rmi.server.hostname", "127.0.0.1");
  }
}
