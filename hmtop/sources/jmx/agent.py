"""Starts a JMX agent in a JVM on this machine, and stops it again.

The JDK's own local agent, which jconsole starts, listens on every address and can never be stopped. So this
starts the other kind, on loopback and behind a random login. The login is in two files in the JVM's /tmp
that only its user can read. Through them several hmtops share one agent: the lock on the password file is
held while starting or stopping it, and a shared lock on the access file for as long as it is in use.

To advertise 127.0.0.1, hmtop loads a class of one line that sets `java.rmi.server.hostname`, which then
stays set. JDK 21 and later note the loading on the task's stderr. A JVM that uses RMI itself, or runs with
`-XX:-EnableDynamicAgentLoading`, gets no agent.
"""

import base64
import binascii
import contextlib
import fcntl
import os
import re
import secrets
import socket
import time
from collections.abc import Iterator

from hmtop.errors import HmtopError
from hmtop.sources.attach import Attachment
from hmtop.sources.attach_socket import CommandFailed
from hmtop.sources.jmx.bridge import LOOPBACK
from hmtop.sources.jmx.java import prepare_java
from hmtop.sources.jmx.messages import Endpoint
from hmtop.system.procfs import read_stat

START_TIMEOUT = 30.0
STOP_TIMEOUT = 2.0

_OWN_AGENT = re.compile(
    r"^com\.sun\.management\.jmxremote\.localConnectorAddress=\S*?/stub/(\S{1,4096})$", re.M
)
_ADVERTISED = re.compile(r"^java\.rmi\.server\.hostname=(.*)$", re.M)
_ACCESS = re.compile(rb"#(\d{4,5})\n([0-9a-f]{32}) readwrite\n")


class NoAgent(HmtopError):
    """This JVM will not run an agent for us, however often it is asked."""


@contextlib.contextmanager
def agent_of(jvm: Attachment) -> Iterator[Endpoint]:
    if own := _OWN_AGENT.search(jvm.run("agentProperties", timeout=START_TIMEOUT)):
        yield Endpoint(stub=_decode(own[1], jvm))
        return
    with contextlib.closing(_Agent(jvm)) as agent:
        try:
            _advertise_loopback(jvm)
            endpoint = agent.start()
        except OSError as error:
            cause = f"the JMX agent's files cannot be kept in its /tmp ({error.strerror})"
            raise HmtopError(
                f"PID {jvm.pid}", cause, "Check that there is room, and remove stray .hmtop files"
            ) from error
        yield endpoint


def _advertise_loopback(jvm: Attachment) -> None:
    """RMI advertises one address for the whole JVM, so one that uses RMI itself is left alone."""
    where, advertised = f"PID {jvm.pid}", _advertised(jvm)
    if advertised == LOOPBACK:
        return
    if advertised or b"RMI TCP Accept-" in jvm.thread_names():
        remedy = "If that is a JMX agent, use --jmx HOST:PORT"
        raise NoAgent(where, "it serves RMI under an address of its own, which an agent would change", remedy)
    name = f".hmtop{jvm.process.nspid}-{secrets.token_hex(4)}.jar"
    try:
        with os.fdopen(jvm.create(name), "wb") as jar:
            jar.write(prepare_java()[1].read_bytes())
        with contextlib.suppress(CommandFailed):  # each JDK reports a failure its own way
            jvm.run("load", "instrument", "false", f"/tmp/{name}", timeout=START_TIMEOUT)
    finally:
        jvm.remove(name)
    if _advertised(jvm) != LOOPBACK:
        remedy = "It needs the module java.instrument, and must not run with -XX:-EnableDynamicAgentLoading"
        raise NoAgent(where, "it does not let an agent be kept to loopback", remedy)


def _advertised(jvm: Attachment) -> str | None:
    found = _ADVERTISED.search(jvm.run("properties", timeout=START_TIMEOUT))
    return found[1] if found else None


def _decode(stub: str, jvm: Attachment) -> bytes:
    try:
        return base64.b64decode(stub.replace("\\", ""), validate=True)
    except (binascii.Error, ValueError):
        raise NoAgent(f"PID {jvm.pid}", "its JMX agent's address is damaged", "Use --jmx HOST:PORT") from None


class _Agent:
    def __init__(self, jvm: Attachment) -> None:
        self._jvm = jvm
        self._name = f".hmtop{jvm.process.nspid}-{read_stat(jvm.pid).started:.2f}"
        self._files: dict[str, int] = {}
        self._ours = False

    def start(self) -> Endpoint:
        password = self._open("password")
        with self._locked(password, START_TIMEOUT):
            access = self._open("access")
            fcntl.flock(access, fcntl.LOCK_SH | fcntl.LOCK_NB)
            known = _ACCESS.fullmatch(os.pread(access, 100, 0))
            port, secret = (int(known[1]), known[2].decode()) if known else self._write_login()
            self._ours = True
            self._launch(port, expected=bool(known))
        # The agent reads the password file at each login but the access file only now. With the secret
        # as the user's name too, a password file that somebody plants later lets nobody in.
        return Endpoint(port, (secret, secret))

    def close(self) -> None:
        with contextlib.suppress(OSError, KeyError), self._locked(self._files["password"], STOP_TIMEOUT):
            fcntl.flock(self._files["access"], fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails if others use it
            if not self._ours or self._stop():
                for kind in self._files:
                    self._jvm.remove(f"{self._name}.{kind}")
        for fd in self._files.values():
            os.close(fd)

    def _stop(self) -> bool:
        """False if the agent is still there, in which case the next hmtop needs the login."""
        try:
            self._jvm.run("jcmd", "ManagementAgent.stop", timeout=STOP_TIMEOUT)
        except HmtopError as error:
            return getattr(error, "code", None) != "stopped"
        return True

    def _open(self, kind: str) -> int:
        name, process = f"{self._name}.{kind}", self._jvm.process
        try:
            fd = self._jvm.create(name)
        except FileExistsError:
            fd = process.open_own(f"/proc/self/fd/{self._jvm.tmp}/{name}")
        found = os.fstat(fd)
        if found.st_uid != process.uid or found.st_mode & 0o077:
            os.close(fd)
            raise PermissionError(0, f"{name} is not private to the JVM's user")
        self._files[kind] = fd
        return fd

    def _write_login(self) -> tuple[int, str]:
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        secret = secrets.token_hex(16)
        for kind, text in ("password", f"{secret} {secret}\n"), ("access", f"#{port}\n{secret} readwrite\n"):
            os.write(self._files[kind], text.encode())
        return port, secret

    def _launch(self, port: int, expected: bool) -> None:
        settings = {
            "host": LOOPBACK,
            "port": port,
            "rmi.port": port,
            "ssl": "false",
            "registry.ssl": "false",
            "autodiscovery": "false",
            "authenticate": "true",
            "password.file": f"/tmp/{self._name}.password",
            "access.file": f"/tmp/{self._name}.access",
        }
        options = " ".join(f"jmxremote.{key}={value}" for key, value in settings.items())
        try:
            self._jvm.run("jcmd", f"ManagementAgent.start {options}", timeout=START_TIMEOUT)
        except CommandFailed as error:
            running = "already started" in error.cause
            if running and expected:
                return
            self._ours = False
            if running:
                raise NoAgent(error.where, "it already runs a JMX agent", "Use --jmx HOST:PORT") from error
            remedy = "Its runtime needs the module jdk.management.agent, and a few megabytes of free heap"
            raise NoAgent(error.where, f"it could not start a JMX agent ({error.cause})", remedy) from error

    @staticmethod
    @contextlib.contextmanager
    def _locked(fd: int, timeout: float) -> Iterator[None]:
        """The JVM's user could hold the lock for ever, hence no blocking call."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        try:
            if not os.fstat(fd).st_nlink:
                raise FileNotFoundError(0, "another hmtop has just removed it")
            yield
        finally:
            fcntl.flock(fd, fcntl.LOCK_UN)
