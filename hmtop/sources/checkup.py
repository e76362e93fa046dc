"""What stands between hmtop and a JVM, found out without touching it."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
from msgspec import Struct

from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Jvm, Problem
from hmtop.jvm.command import parse_command
from hmtop.sources.attach import Attachment, Refusal
from hmtop.sources.jdk import find_jdk
from hmtop.sources.jmx.bridge import LOOPBACK, Bridges, TrustDomain
from hmtop.sources.jmx.java import OLDEST
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.system.procfs import Process

_TIMEOUT = 10.0
_HOST_PID_NAMESPACE = 0xEFFFFFFC
_WITHOUT_JDK = "Watching and `hmtop heap` work without it; --source jstat, --source jmx and --jmx do not"


class DoctorFinding(Struct, frozen=True):
    topic: str
    text: str
    remedy: str | None = None
    """None if all is well."""


class CheckedJvm(Struct, frozen=True):
    pid: int
    name: str
    findings: list[DoctorFinding]


def check_machine() -> list[DoctorFinding]:
    return [_user(), *_visibility(), _java()]


def _user() -> DoctorFinding:
    if not os.geteuid():
        return DoctorFinding("user", "root, who can read and attach to every user's JVMs")
    text = f"{psutil.Process().username()}, who can read and attach to only their own JVMs"
    return DoctorFinding("user", text, "For other users' jobs, run hmtop as that user or as root")


def _visibility() -> Iterator[DoctorFinding]:
    if Path("/proc/self/ns/pid").stat().st_ino != _HOST_PID_NAMESPACE:
        text = "hmtop is in a container, and sees only that container's processes"
        yield DoctorFinding(
            "container", text, "For the node's jobs, run it on the host or with --pid=host --privileged"
        )
    if os.geteuid() and re.search(
        r" /proc proc \S*hidepid=(?!0|off)", Path("/proc/mounts").read_text(errors="replace")
    ):
        yield DoctorFinding(
            "/proc", "mounted with hidepid, which hides other users' processes", "Run hmtop as root"
        )


def _java() -> DoctorFinding:
    try:
        home = find_jdk()
    except HmtopError:
        found = (
            "a JRE, without jstat or the attach tools"
            if shutil.which("java")
            else "none in JAVA_HOME or on PATH"
        )
        return DoctorFinding("java", found, f"Install a JDK {OLDEST} or later. {_WITHOUT_JDK}")
    try:
        with Bridges().using(TrustDomain(LOOPBACK, None), None):
            return DoctorFinding("java", f"{home}, with which JMX starts")
    except HmtopError as error:
        return DoctorFinding("java", f"{error.where}: {error.cause}", error.remedy)


def check_jvms(pids: Sequence[int]) -> list[CheckedJvm]:
    """Those processes, or every JVM."""
    others = {pid: subject for pid in pids if (subject := _not_a_jvm(pid))}
    wanted = tuple(pid for pid in pids if pid not in others)
    events: list[Event] = []
    if wanted or not pids:
        with Node(Watch(wanted, everything=not pids)) as node:
            events = node.first_reading(_TIMEOUT)
    jvms = {event.jvm: event for event in events if isinstance(event, Jvm)}
    return sorted([*others.values(), *(_subject(jvm, events) for jvm in jvms.values())], key=lambda s: s.pid)


def _not_a_jvm(pid: int) -> CheckedJvm | None:
    try:
        process = psutil.Process(pid)
        name = process.name()
        if name == "java" or Process(pid).is_jvm():
            return None
    except PermissionError:
        pass
    except (OSError, psutil.Error):
        remedy = "`hmtop ps --all` lists the JVMs. A container's PIDs differ from the host's"
        return CheckedJvm(pid, "", [DoctorFinding("process", "there is no such process", remedy)])
    refusal = Refusal(pid, "not-jvm")
    finding = DoctorFinding("process", refusal.cause, refusal.remedy)
    with contextlib.suppress(psutil.Error):
        if child := next((child for child in process.children() if child.name() == "java"), None):
            text = "it is not a JVM but the parent of one, and is never signalled"
            finding = DoctorFinding("process", text, f"Use PID {child.pid}")
    return CheckedJvm(pid, name, [finding])


def _subject(jvm: Jvm, events: list[Event]) -> CheckedJvm:
    assert jvm.pid
    own = [event for event in events if getattr(event, "jvm", None) == jvm.jvm]
    attempts = [event for event in own if isinstance(event, Attempt)]
    problems = {event.topic: event for event in own if isinstance(event, Problem)}
    problems.pop("log", None)  # whose remedy is to ask the doctor
    findings = [DoctorFinding(p.topic, p.reason, p.remedy) for p in problems.values() if p.reason]
    if all(finding.topic != "counters" for finding in findings):
        findings.insert(
            0, DoctorFinding("counters", f"readable: Java {jvm.java}, {jvm.heap.collector or 'unknown'} GC")
        )
    if jvm.role != "task" and not attempts:
        findings.insert(0, DoctorFinding("listed", "only with --all or --pid, since it runs no task"))
    with contextlib.suppress(OSError, psutil.Error):
        process = Process(jvm.pid)
        findings += [_syslog(process)] if jvm.role == "task" else []
        findings += _namespaces(process)
    name = (attempts and attempts[-1].attempt) or jvm.main_class
    return CheckedJvm(jvm.pid, f"{name} ({jvm.user})", [*findings, _attach(jvm)])


def _syslog(process: Process) -> DoctorFinding:
    meanwhile = "Until then, its phase comes from thread names"
    command = parse_command(psutil.Process(process.pid).cmdline()[1:])
    folder = registry.recognise(command)[0].follow(command, process, {}).log_dir
    if folder is None:
        remedy = f"Start it with -Dyarn.app.container.log.dir. {meanwhile}"
        return DoctorFinding("log", "its command line names no log folder", remedy)
    path = f"{folder}/syslog"
    try:
        os.close(process.open(path))
    except OSError as error:
        remedy = f"Have log4j write a plain file there, and run hmtop as its user or as root. {meanwhile}"
        return DoctorFinding("log", f"{path}: {error.strerror}", remedy)
    return DoctorFinding("log", f"readable: {path}")


def _namespaces(process: Process) -> list[DoctorFinding]:
    kinds = {"pid": "PIDs", "mnt": "files", "net": "network"}
    own = [
        what
        for kind, what in kinds.items()
        if not Path(f"/proc/{process.pid}/ns/{kind}").samefile(f"/proc/self/ns/{kind}")
    ]
    if not own:
        return []
    remedy = "JMX needs hmtop to run as root, or inside it" if "network" in own and os.geteuid() else None
    return [
        DoctorFinding(
            "container", f"it has its own {', '.join(own)}, and is PID {process.nspid} there", remedy
        )
    ]


def _attach(jvm: Jvm) -> DoctorFinding:
    try:
        with Attachment(jvm) as target:
            target.check()
            has_agent = _has_agent(target.process)
    except HmtopError as error:
        return DoctorFinding("attach", f"refused: {error.cause}", error.remedy)
    if has_agent:
        return DoctorFinding("attach", "safe, so JMX and `hmtop heap` can be used")
    text = "safe, so `hmtop heap` works, but its runtime has no JMX agent"
    return DoctorFinding("attach", text, "For JMX, add the module jdk.management.agent to that runtime")


def _has_agent(process: Process) -> bool:
    """By the libraries beside its libjvm.so. Only a runtime of modules, 9 or later, can lack the agent."""
    with contextlib.suppress(OSError, StopIteration):
        libjvm = next(path for path in process.mapped_files() if path.endswith("/libjvm.so"))
        libraries = Path(process.path(libjvm)).parents[1]
        return not (libraries / "modules").exists() or (libraries / "libmanagement_agent.so").exists()
    return True
