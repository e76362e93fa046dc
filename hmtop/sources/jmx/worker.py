"""The process that holds JPype's JVM, which takes over signals and can block an exit.

An agent's replies are serialized Java objects from a JVM that somebody else controls. So the child gives up
root before it connects, deserializes only the classes below and connects to one host only. It ends when its
input does, which is also what happens when hmtop is killed.
"""

import ctypes
import os
import sys
import threading
from typing import BinaryIO, NoReturn

import jpype
import msgspec

from hmtop.sources.jmx.beans import Beans
from hmtop.sources.jmx.messages import MAX_LINE, FailureKind, Reply, Request, Setup

_LIMITS = (f"maxbytes={MAX_LINE}", "maxdepth=20", "maxarray=100000", "maxrefs=1000000")
_ALLOWED = (
    "!javax.management.BadAttributeValueExpException",
    "java.lang.*",
    "java.lang.reflect.Proxy",
    "java.io.IOException",
    "java.rmi.*",
    "java.rmi.dgc.*",
    "java.rmi.server.*",
    "java.security.GeneralSecurityException",
    "java.util.ArrayList",
    "java.util.Arrays$ArrayList",
    "java.util.Collections$*",
    "java.util.HashMap",
    "java.util.HashSet",
    "java.util.LinkedHashMap",
    "java.util.Map$Entry",
    "java.util.TreeMap",
    "javax.management.*",
    "javax.management.openmbean.*",
    "javax.management.remote.rmi.RMI*",
    "javax.security.auth.login.FailedLoginException",
    "javax.security.auth.login.LoginException",
    # A stub may be a proxy, whose interfaces and handler are checked against this list too.
    "com.sun.proxy.**",
    "jdk.proxy*",
)
_TLS = "javax.rmi.ssl.SslRMIClientSocketFactory"
_FLAGS = (
    "-Xms8m",
    "-Xmx256m",
    "-Xrs",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:+DisableAttachMechanism",
    "-XX:+SuppressFatalErrorMessage",
    "-Dsun.rmi.transport.tcp.responseTimeout=600000",
)
_CONNECT_TIMEOUT_MS = 10_000
_CLONE_NEWNET = 0x40000000


class Worker:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._writing = threading.Lock()
        self._connections: dict[int, Beans] = {}

    def send(self, reply: Reply) -> None:
        with self._writing:
            self._replies.write(msgspec.json.encode(reply) + b"\n")
            self._replies.flush()

    def serve(self, request: Request) -> None:
        """Each request has a thread, so a JVM that hangs holds up only its own."""
        try:
            self.send(self._answer(request))
        except Exception as error:
            self.send(_failure(request.id, error))
        finally:
            jpype.JClass("java.lang.Thread").detach()

    def _answer(self, request: Request) -> Reply:
        if request.endpoint:
            self._connections[request.connection] = Beans(request.endpoint)
        beans = self._connections[request.connection]
        match request.verb:
            case "identify":
                return Reply(request.id, identity=beans.identify())
            case "read":
                return Reply(request.id, reading=beans.read())
            case "threads":
                return Reply(request.id, names=beans.thread_names())
            case "histogram":
                return Reply(request.id, text=beans.diagnose("gcClassHistogram", "-all"))
            case "live_histogram":
                return Reply(request.id, text=beans.diagnose("gcClassHistogram"))
            case "stacks":
                return Reply(request.id, text=beans.diagnose("threadPrint"))
            case "close":
                self._connections.pop(request.connection).close()
        return Reply(request.id)


def _failure(number: int, error: BaseException) -> Reply:
    if not isinstance(error, jpype.JException):
        return Reply(number, "other", f"{type(error).__name__}: {error}"[:300])
    cause = error
    for _ in range(10):  # the agent may have made the chain a loop
        cause = cause.getCause() or cause
    name, message = str(cause.getClass().getSimpleName()), str(cause.getMessage() or "")
    kind: FailureKind = "other"
    if name == "ConnectException" and "refused" in message:
        kind = "refused"
    elif name.endswith("LoginException"):
        kind = "login"
    elif name == "SecurityException":
        kind = "login" if "Authentication" in message or "No entries" in message else "denied"
    elif name == "InvalidClassException" and "REJECTED" in message:
        kind = "rejected"
    return Reply(number, kind, f"{name}: {message}"[:300])


def _start(setup: Setup) -> None:
    if setup.network is not None:
        # Before the JVM starts, since a namespace is inherited only by threads that come later.
        if ctypes.CDLL(None, use_errno=True).setns(setup.network, _CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), "cannot enter the JVM's network namespace")
        os.close(setup.network)
    allowed = ";".join((*_LIMITS, *_ALLOWED, *([_TLS] if setup.tls else []), "!*"))
    flags = (*_FLAGS, f"-Djdk.serialFilter={allowed}")
    jpype.startJVM(setup.libjvm, *flags, classpath=[setup.jar], interrupt=False)
    sockets = jpype.JClass("hmtop.jmx.PinnedSockets")(setup.host, _CONNECT_TIMEOUT_MS)
    jpype.JClass("java.rmi.server.RMISocketFactory").setSocketFactory(sockets)
    if setup.user:
        _load_what_needs_files(setup)
        uid, gid = setup.user
        os.setgroups([])
        os.setgid(gid)
        os.setuid(uid)


def _load_what_needs_files(setup: Setup) -> None:
    """The JDK may be in root's home, where the user that we become cannot read its libraries."""
    jpype.JClass("java.net.Socket")().setTcpNoDelay(True)
    jpype.JClass("java.nio.channels.Selector").open().close()
    jpype.JClass("java.rmi.dgc.VMID")()
    jpype.JClass("java.util.logging.LogManager").getLogManager()
    jpype.JClass("java.lang.management.ManagementFactory").getRuntimeMXBean()
    if setup.tls and "javax.net.ssl" in os.environ.get("JAVA_TOOL_OPTIONS", ""):
        jpype.JClass("javax.net.ssl.SSLContext").getDefault()


def main() -> NoReturn:
    child = Worker(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # the JVM prints warnings on standard output
    try:
        _start(msgspec.json.decode(sys.stdin.buffer.readline(), type=Setup))
        child.send(Reply(0))
        for line in sys.stdin.buffer:
            request = msgspec.json.decode(line, type=Request)
            threading.Thread(target=child.serve, args=(request,), daemon=True).start()
    except Exception as error:
        child.send(_failure(0, error))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
