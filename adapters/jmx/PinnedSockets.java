package hmtop.jmx;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.server.RMISocketFactory;

/**
 * Sends every RMI connection to one host, whichever host the agent's stubs name.
 *
 * <p>The JVM being watched writes those stubs, and the name in them may not lead to it from here, as
 * behind a tunnel. This is Java because JPype cannot extend an abstract class.
 */
public final class PinnedSockets extends RMISocketFactory {
  private final String host;
  private final int timeoutMillis;

  public PinnedSockets(String host, int timeoutMillis) {
    this.host = host;
    this.timeoutMillis = timeoutMillis;
  }

  @Override
  public Socket createSocket(String advertised, int port) throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.connect(new InetSocketAddress(host, port), timeoutMillis);
    } catch (IOException failure) {
      socket.close();
      throw failure;
    }
    return socket;
  }

  @Override
  public ServerSocket createServerSocket(int port) throws IOException {
    throw new IOException("hmtop exports no objects");
  }
}
