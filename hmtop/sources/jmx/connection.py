"""A connection to one JMX agent, by way of a child."""

import contextlib
import os
import queue
from collections.abc import Iterator
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.events.jvm import Jvm
from hmtop.sources.attach import Attachment
from hmtop.sources.jmx.agent import agent_of
from hmtop.sources.jmx.bridge import LOOPBACK, Bridge, Bridges, Replies, TrustDomain
from hmtop.sources.jmx.messages import Endpoint, FailureKind, Reply, Request, Verb
from hmtop.sources.jmx.remote import CREDENTIALS_REMEDY, Remote
from hmtop.system.procfs import Process
from hmtop.text import duration

CONNECT_TIMEOUT = 20.0
NOBODY = (65534, 65534)

_FAILURES: dict[FailureKind, tuple[str, str]] = {
    "refused": ("nothing listens on the JMX agent's port", "Check the address, and that the JVM is running"),
    "login": ("the JMX agent refused the login", CREDENTIALS_REMEDY),
    "denied": ("the JMX user may not do this", "Give it `readwrite` in the agent's access file"),
    "rejected": (
        "the agent sent objects of a kind that hmtop does not load",
        "Check that it is the JDK's own JMX agent",
    ),
}


class JmxError(HmtopError):
    def __init__(self, where: str, cause: str, remedy: str, kind: FailureKind = "other") -> None:
        super().__init__(where, cause, remedy)
        self.kind = kind


class Unanswered(JmxError):
    """The request is still under way. `replies` gets its answer, if one ever comes."""

    def __init__(self, where: str, timeout: float, replies: Replies) -> None:
        cause = f"the JVM did not answer JMX within {duration(timeout)}"
        super().__init__(where, cause, "It may be stopped or in a long collection")
        self.replies = replies


class Connection:
    def __init__(self, bridge: Bridge, where: str) -> None:
        self._bridge, self.where = bridge, where
        self._number = next(bridge.numbers)

    def send(self, verb: Verb, endpoint: Endpoint | None = None) -> Replies:
        return self._bridge.send(Request(next(self._bridge.numbers), self._number, verb, endpoint))

    def ask(self, verb: Verb, timeout: float, endpoint: Endpoint | None = None) -> Reply:
        replies = self.send(verb, endpoint)
        try:
            reply = replies.get(timeout=timeout)
        except queue.Empty:
            raise Unanswered(self.where, timeout, replies) from None
        if reply is None:
            raise JmxError(self.where, "hmtop's JMX process died", "It is started again when it is needed")
        if reply.failure:
            other = (
                f"JMX failed ({reply.text[:300]})",
                "Check that the JVM is running and that this is its JMX port",
            )
            raise JmxError(self.where, *_FAILURES.get(reply.failure, other), reply.failure)
        return reply


@contextlib.contextmanager
def connect(bridges: Bridges, target: Jvm | Remote) -> Iterator[Connection]:
    with contextlib.ExitStack() as stack:
        if isinstance(target, Remote):
            domain = TrustDomain(target.host, None if os.geteuid() else NOBODY, remote=True)
            bridge = stack.enter_context(bridges.using(domain, None))
            connection = Connection(bridge, target.address)
            endpoint = Endpoint(target.port, target.login)
        else:
            jvm = stack.enter_context(Attachment(target))
            jvm.check()
            # The child first: the JVM must not pay for an agent that we turn out to be unable to use.
            with _domain_of(jvm.process) as (domain, network):
                bridge = stack.enter_context(bridges.using(domain, network))
            connection = Connection(bridge, f"PID {jvm.pid}")
            endpoint = stack.enter_context(agent_of(jvm))
        stack.callback(connection.send, "close")
        connection.ask("connect", CONNECT_TIMEOUT, endpoint)
        yield connection


@contextlib.contextmanager
def _domain_of(process: Process) -> Iterator[tuple[TrustDomain, int | None]]:
    """With a descriptor of the process's network namespace, if its loopback is not ours."""
    user = (process.uid, process.gid) if process.uid != os.geteuid() else None
    where = f"PID {process.pid}"
    try:
        fd = os.open(f"/proc/{process.pid}/ns/net", os.O_RDONLY | os.O_CLOEXEC)
    except OSError as error:
        raise HmtopError(
            where, f"its network is out of reach ({error.strerror})", "Run hmtop as root"
        ) from error
    try:
        network = os.fstat(fd).st_ino
        if network == Path("/proc/self/ns/net").stat().st_ino:
            yield TrustDomain(LOOPBACK, user), None
        elif os.geteuid():
            raise HmtopError(
                where, "its container has a network of its own", "Run hmtop as root, or inside it"
            )
        else:
            yield TrustDomain(LOOPBACK, user, network), fd
    finally:
        os.close(fd)
