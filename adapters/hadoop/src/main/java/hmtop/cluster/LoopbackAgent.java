package hmtop.cluster;

import java.io.ByteArrayInputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.security.ProtectionDomain;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * Makes every server in the JVM listen on loopback.
 *
 * <p>The shuffle service and an application master's three servers bind the wildcard address, and no setting
 * changes that. Hadoop's RPC, Jetty and Netty all bind through one JDK method, which this agent patches.
 */
public final class LoopbackAgent implements ClassFileTransformer {
  private static final String REWRITE_ADDRESS =
      "$1 = new java.net.InetSocketAddress(java.net.InetAddress.getLoopbackAddress(),"
          + " $1 == null ? 0 : ((java.net.InetSocketAddress) $1).getPort());";

  public static void premain(String arguments, Instrumentation instrumentation) throws Exception {
    LoopbackAgent agent = new LoopbackAgent();
    instrumentation.addTransformer(agent);
    // The JVM ignores a transformer that fails. Better not to start than to serve the network.
    try (ServerSocketChannel channel = ServerSocketChannel.open()) {
      InetAddress bound = ((InetSocketAddress) channel.bind(null).getLocalAddress()).getAddress();
      if (!bound.isLoopbackAddress()) {
        throw new IllegalStateException("cannot confine this JVM's servers to loopback");
      }
    }
    instrumentation.removeTransformer(agent);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
    if (!"sun/nio/ch/ServerSocketChannelImpl".equals(name)) {
      return null;
    }
    try {
      CtClass channel = new ClassPool(true).makeClass(new ByteArrayInputStream(code));
      channel
          .getMethod("bind", "(Ljava/net/SocketAddress;I)Ljava/nio/channels/ServerSocketChannel;")
          .insertBefore(REWRITE_ADDRESS);
      return channel.toBytecode();
    } catch (Exception error) {
      error.printStackTrace();
      return null;
    }
  }
}
