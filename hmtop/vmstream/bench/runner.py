"""Runs a plan in a child process, which keeps the fault handler, the memory and any crash out of this one."""

import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Generator
from pathlib import Path
from typing import IO

import msgspec

from hmtop.events.bench import BenchEnd, BenchPlan, BenchStart, SortEvent
from hmtop.text import count
from hmtop.vmstream.bench.room import require_room
from hmtop.vmstream.library import load
from hmtop.vmstream.sorting import kernels

FOLDER = Path("/var/tmp")
"""Unlike /tmp, it is nearly always on a disk."""

_events: msgspec.json.Decoder[SortEvent] = msgspec.json.Decoder(SortEvent)


class Runner:
    """Refuses a plan that does not fit as it is made. Another thread may `cancel` it at any time."""

    def __init__(self, plan: BenchPlan, folder: Path = FOLDER) -> None:
        load("vmbench")
        self._plan, self._folder = plan, folder.resolve()
        require_room(plan, self._folder)
        self._child: subprocess.Popen[bytes] | None = None
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True
        if self._child:
            self._child.kill()

    def events(self) -> Generator[SortEvent, None, None]:
        """From a BenchStart to a BenchEnd, whatever becomes of the child."""
        start = BenchStart(time.time(), uuid.uuid4().hex[:12], self._plan, _machine())
        yield start
        try:
            with tempfile.TemporaryFile() as errors, self._spawn(start, errors) as child:
                end = yield from self._relay(child)
                cause = "" if end or self._cancelled else _crash(child.returncode, errors)
        except OSError as error:
            end, cause = None, f"The benchmark's process could not start: {error.strerror}"
        yield end or BenchEnd(time.time(), start.run, "failed" if cause else "cancelled", cause)

    def _relay(self, child: subprocess.Popen[bytes]) -> Generator[SortEvent, None, BenchEnd | None]:
        """Holds back the child's BenchEnd, so that whoever sees a run end finds its memory free."""
        self._child, end = child, None
        try:
            if self._cancelled:
                child.kill()
            for line in child.stdout or ():
                try:
                    event = _events.decode(line)
                except msgspec.DecodeError:  # it died in mid-line
                    continue
                if isinstance(event, BenchEnd):
                    end = event
                else:
                    yield event
            child.wait()
        finally:
            child.kill()
        return end

    def _spawn(self, start: BenchStart, errors: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child", msgspec.json.encode(start), self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # NumPy's idle threads spin for a while
            process_group=0,  # Ctrl-C is for the parent
        )


def _crash(status: int, errors: IO[bytes]) -> str:
    errors.seek(0)
    last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2][:300]
    if status == -signal.SIGKILL:
        return "The benchmark's process was killed, perhaps for want of memory"
    ending = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
    return f"The benchmark's process {ending}" + (f": {last_words}" if last_words else "")


def _machine() -> str:
    cpus = count(len(os.sched_getaffinity(0)), "CPU")
    return f"{_processor()}, {cpus}, {kernels()[-1]}, Linux {platform.release()}"


def _processor() -> str:
    """A virtual machine often hides the name, and only the numbers tell one Xeon from another."""
    facts = dict(re.findall(r"^(.+?)\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if not facts.keys() >= {"model name", "cpu family", "model"}:
        return platform.machine()
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
