"""Decides whether a process may be attached to. Nothing else in hmtop signals a process that it watches.

A HotSpot JVM opens its attach socket when it gets SIGQUIT and finds a trigger file. SIGQUIT ends any process
that is not expecting it, and the JDK's tools before 25 send it to whatever PID they are given. So hmtop
speaks the protocol itself, and signals only after every check below.

No signal goes to these, each known as follows:

- One that is not a JVM, such as the shell that shares a task's command line: It has not mapped `libjvm.so`.
- A JVM that is still starting: It has no handler for SIGQUIT yet, or no thread behind the handler.
- A JVM with `-Xrs` whose socket is gone: It has no handler, wherever the flag was given.
- A JVM with `-XX:+DisableAttachMechanism`: Its counters or its command line say so.
- A stopped JVM: Its state. The request times out, and nothing is left to run when it resumes.
- One that has taken over a JVM's PID: Its start time. On Linux 5.3 and later the signal goes through a pidfd.

Nor does one go to a JVM whose socket is already open. Commands go only to a socket that belongs to the JVM's
user and has the JVM at its other end. A JVM that opens no socket within 10 s answers the signal with a thread
dump on its standard output instead. hmtop reports that, and does not try again unasked.
"""

import contextlib
import os
import signal
import socket
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from hmtop.errors import HmtopError
from hmtop.events.base import jvm_key
from hmtop.events.jvm import Jvm
from hmtop.sources import attach_socket
from hmtop.sources.perf import PerfCounters
from hmtop.system.procfs import Process, read_small, read_stat, start_time

TIMEOUT = 10.0

_REFUSALS = {
    "gone": ("it has ended", "Choose a JVM that `hmtop ps --all` lists"),
    "reused": (
        "the JVM has ended and another process has its PID",
        "Choose a JVM that `hmtop ps --all` lists",
    ),
    "not-jvm": (
        "it is not a JVM, and the signal that attaching sends would end it",
        "Choose a JVM that `hmtop ps --all` lists. A container's shell has the same command line as its JVM",
    ),
    "permission": ("it belongs to another user or group", "Run hmtop as that user, or as root"),
    "disabled": (
        "it runs with -XX:+DisableAttachMechanism",
        "Remove the flag, or give the JVM a JMX agent and use --jmx HOST:PORT",
    ),
    "starting": (
        "it is still starting, or is not HotSpot, so a signal could end it",
        "Try again in a moment",
    ),
    "xrs": (
        "it runs with -Xrs and its attach socket is gone, so a signal would end it",
        "Keep cleaners of /tmp away from .java_pid files. This JVM can only be watched passively",
    ),
    "tmp": ("its /tmp is missing or not writable", "Give the JVM or its container a writable /tmp"),
    "foreign": (
        "a file in its /tmp has the name of an attach file but is not the JVM's",
        "Remove the .java_pid and .attach_pid files that bear its PID",
    ),
    "stopped": ("it is stopped, so it cannot answer", "Resume it (kill -CONT) or leave the debugger"),
    "silent": (
        "it opened no attach socket in time",
        "It may be in a long collection, or be an old JDK whose socket was deleted. Try again later",
    ),
}
_PASSING = ("starting", "stopped")
_QUIT_BIT = 1 << 2


class Refusal(HmtopError):
    def __init__(self, pid: int, code: str) -> None:
        super().__init__(f"PID {pid}", *_REFUSALS[code])
        self.code = code
        self.final = code not in _PASSING
        """Not to be tried again unasked: a signal that opens no socket dumps threads to the task's output."""


class Attachment:
    """A JVM that may be attached to. Making one touches nothing. Every method may raise HmtopError."""

    def __init__(self, jvm: Jvm) -> None:
        if jvm.pid is None:
            raise HmtopError(jvm.jvm, "it is not a process on this machine", "Use --jmx HOST:PORT")
        self.pid, self._jvm = jvm.pid, jvm
        with contextlib.ExitStack() as opened, self._explained():
            # Opened before the checks, so that the process that they pass is the one that gets the signal.
            self._pidfd = _open_pidfd(self.pid)
            if self._pidfd is not None:
                opened.callback(os.close, self._pidfd)
            self.process = self._identify()
            self.tmp = self._open_tmp()
            opened.callback(os.close, self.tmp)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def check(self) -> None:
        """Raises the Refusal that `run` would, as far as that can be known without touching the JVM."""
        with self._explained():
            self._identify()
            if self._is_stopped():
                raise Refusal(self.pid, "stopped")
            if not attach_socket.exists(self.process, self.tmp):
                self._check_signal_is_safe()

    def run(self, operation: str, *arguments: str, timeout: float = TIMEOUT) -> str:
        """One of HotSpot's attach operations, such as `jcmd`."""
        with self._explained(), self._connect(min(timeout, TIMEOUT)) as connection:
            return attach_socket.exchange(connection, self.pid, operation, arguments, timeout)

    def create(self, name: str) -> int:
        """A new file in the JVM's /tmp that only its user can read. Never an existing one, nor a link."""
        fd = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_CLOEXEC, 0o600, dir_fd=self.tmp)
        try:
            os.fchown(fd, self.process.uid, self.process.gid)
        except OSError:
            os.close(fd)
            self.remove(name)
            raise
        return fd

    def remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(name, dir_fd=self.tmp)

    def thread_names(self) -> set[bytes]:
        """The first 15 bytes of each."""
        names = set()
        with self._explained():
            for thread in Path(f"/proc/{self.pid}/task").iterdir():
                with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                    names.add(read_small(f"{thread}/comm").strip())
        return names

    def _identify(self) -> Process:
        if read_stat(self.pid).state in "ZX":
            raise Refusal(self.pid, "gone")
        if jvm_key(self._jvm.host, self.pid, start_time(self.pid)) != self._jvm.jvm:
            raise Refusal(self.pid, "reused")
        process = Process(self.pid)
        if os.geteuid() and (process.uid, process.gid) != (os.geteuid(), os.getegid()):
            raise Refusal(self.pid, "permission")
        if not process.is_jvm():
            raise Refusal(self.pid, "not-jvm")
        return process

    def _open_tmp(self) -> int:
        try:
            fd = os.open(self.process.path("/tmp"), os.O_PATH | os.O_DIRECTORY | os.O_CLOEXEC)
        except (FileNotFoundError, NotADirectoryError):
            raise Refusal(self.pid, "tmp") from None
        found = os.fstat(fd)
        # A container's owner chooses what its /tmp is. Root writes only where that owner could.
        writable = found.st_mode & stat.S_IWOTH or self.process.uid in (0, found.st_uid)
        if not writable or os.statvfs(fd).f_flag & os.ST_RDONLY:
            os.close(fd)
            raise Refusal(self.pid, "tmp")
        return fd

    def _connect(self, timeout: float) -> socket.socket:
        deadline = time.monotonic() + timeout
        # What is sent to a stopped JVM would take effect whenever it resumed, long after we gave up.
        while self._is_stopped():
            self._pause(deadline, "stopped")
        self._identify()
        if connection := attach_socket.connect(self.process, self.tmp):
            return connection
        self._check_signal_is_safe()
        with self._trigger():
            self._signal()
            while not (connection := attach_socket.connect(self.process, self.tmp)):
                self._identify()
                self._pause(deadline, "silent")
        return connection

    def _pause(self, deadline: float, code: str) -> None:
        if time.monotonic() > deadline:
            raise Refusal(self.pid, code)
        time.sleep(0.02)

    def _is_stopped(self) -> bool:
        return read_stat(self.pid).state in "Tt"

    def _check_signal_is_safe(self) -> None:
        options, started_up = _what_it_says(self.process)
        if "-XX:+DisableAttachMechanism" in options:
            raise Refusal(self.pid, "disabled")
        if options & {"-Xrs", "-XX:+ReduceSignalUsage"}:
            raise Refusal(self.pid, "xrs")
        # Flags can hide in files, so they only explain. What decides is that the kernel has a handler
        # for the signal and HotSpot has the thread behind that handler. Older builds of JDK 8 do not
        # name their threads, which leaves the counters to say that it has started.
        caught = int(self.process.status()["SigCgt"], 16) & _QUIT_BIT
        if not caught:
            raise Refusal(self.pid, "xrs" if started_up else "starting")
        threads = self.thread_names()
        if not (b"Signal Dispatch" in threads if b"VM Thread" in threads else started_up):
            raise Refusal(self.pid, "starting")

    @contextlib.contextmanager
    def _trigger(self) -> Iterator[None]:
        name = f".attach_pid{self.process.nspid}"
        try:
            os.close(self.create(name))
        except FileExistsError:
            if os.stat(name, dir_fd=self.tmp, follow_symlinks=False).st_uid != self.process.uid:
                raise Refusal(self.pid, "foreign") from None
        try:
            yield
        finally:
            self.remove(name)

    def _signal(self) -> None:
        if self._pidfd is not None:
            signal.pidfd_send_signal(self._pidfd, signal.SIGQUIT)
        else:
            self._identify()
            os.kill(self.pid, signal.SIGQUIT)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, ProcessLookupError):
            raise Refusal(self.pid, "gone") from None
        except PermissionError:
            raise Refusal(self.pid, "permission") from None
        except attach_socket.ForeignSocket:
            raise Refusal(self.pid, "foreign") from None
        except OSError as error:
            cause = f"attaching failed ({error.strerror or error})"
            raise HmtopError(f"PID {self.pid}", cause, f"Run `hmtop doctor --pid {self.pid}`") from error


def _open_pidfd(pid: int) -> int | None:
    """None before Linux 5.3, where the start time is checked again just before the signal instead."""
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):
        return None


def _what_it_says(process: Process) -> tuple[set[str], bool]:
    """The JVM's options, and whether its counters say that it has finished starting."""
    try:
        counters = PerfCounters(process)
    except (OSError, ValueError):
        return set(os.fsdecode(Path(f"/proc/{process.pid}/cmdline").read_bytes()).split("\0")), False
    with contextlib.closing(counters):
        options = set(counters.text(b"java.rt.vmArgs").split())
        started_up = bool(counters.number(b"sun.rt.createVmEndTime"))
        if started_up and counters.text(b"sun.rt.jvmCapabilities").startswith("0"):
            options.add("-XX:+DisableAttachMechanism")
        return options, started_up
