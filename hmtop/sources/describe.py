"""The Jvm event: what a JVM is, from its command line, environment, open files and counters."""

import contextlib
import os
import re
import socket

import psutil
from msgspec.structs import replace

from hmtop.events.base import jvm_key
from hmtop.events.jvm import Jvm
from hmtop.jvm.command import JavaCommand
from hmtop.jvm.flags import geometry_of, heap_flags
from hmtop.sources.perf import PerfCounters
from hmtop.system.cgroups import Cgroups
from hmtop.system.procfs import Process, start_time

_CONTAINER_ID = re.compile(r"container_[e\d_]{5,60}")


def describe(
    t: float, process: Process, command: JavaCommand, user: str, env: dict[str, str], cgroups: Cgroups
) -> Jvm:
    host, started = socket.gethostname(), start_time(process.pid)
    flags = heap_flags([*_words(env, "JAVA_TOOL_OPTIONS"), *command.options, *_words(env, "_JAVA_OPTIONS")])
    container = _CONTAINER_ID.fullmatch(env.get("CONTAINER_ID", ""))
    return Jvm(
        t,
        jvm_key(host, process.pid, started),
        host,
        process.pid,
        started,
        "other",
        command.main_class,
        user,
        heap=geometry_of(flags),
        flags=flags,
        container_id=container[0] if container else "",
        container=cgroups.limit(container[0]) if container else None,
        host_memory=_memory(flags, cgroups),
        cpus=_cpus(process),
    )


def with_counters(jvm: Jvm, counters: PerfCounters) -> Jvm:
    """The JVM's own word on its heap outranks its flags."""
    seen, stated = counters.geometry(), jvm.heap
    heap = replace(seen, xms=stated.xms, region=stated.region) if seen.xmx else stated
    began = (counters.number(b"sun.rt.createVmBeginTime") or 0) / 1000
    # The kernel dates a process by its fork and to the second, which is too coarse to place a GC log.
    started = began if jvm.started - 2 < began <= jvm.t + 2 else jvm.started
    return replace(jvm, started=started, heap=heap, java=counters.text(b"java.property.java.version")[:40])


def environment(process: psutil.Process) -> dict[str, str]:
    try:
        return process.environ()
    except psutil.AccessDenied:
        return {}


def _words(env: dict[str, str], name: str) -> list[str]:
    return env.get(name, "").split()


def _memory(flags: tuple[str, ...], cgroups: Cgroups) -> int:
    """What HotSpot sizes a default heap from."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return machine if "-XX:-UseContainerSupport" in flags else min(cgroups.limit() or machine, machine)


def _cpus(process: Process) -> int | None:
    with contextlib.suppress(OSError):
        return len(os.sched_getaffinity(process.pid))
    return None
