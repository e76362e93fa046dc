"""Samples the objects that a running JVM keeps, with its own Flight Recorder."""

import contextlib
import os
import re
import secrets
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hmtop.errors import HmtopError
from hmtop.events.jvm import Jvm, Sample
from hmtop.formats.jfr import BadRecording
from hmtop.formats.old_objects import OldObject, read_old_objects
from hmtop.sources.attach import Attachment
from hmtop.sources.attach_socket import CommandFailed
from hmtop.sources.perf import PerfCounters
from hmtop.text import MIB, size

SECONDS = 10.0
USE_A_DUMP = "A dump shows every holder: `hmtop heap PID --dump FILE`, then `hmtop heap --file FILE`"
_TIMEOUT = 180.0
_MAX_BYTES = 64 * MIB
_IDLE = 2 * MIB
# With no cutoff, only the dump that asks for paths searches for them. Stopping does not.
_SETTINGS = b"""<?xml version="1.0" encoding="UTF-8"?>
<configuration version="2.0"><event name="jdk.OldObjectSample">
<setting name="enabled">true</setting><setting name="stackTrace">true</setting>
<setting name="cutoff">0 ns</setting>
</event></configuration>
"""


class StoppedError(HmtopError):
    def __init__(self, pid: int) -> None:
        super().__init__(f"PID {pid}", "sampling was stopped", "Try again")


@contextlib.contextmanager
def recording(jvm: Jvm, seconds: float) -> Iterator["Recording"]:
    """It has a name of its own, so no other recording is touched. If hmtop is killed, it ends by itself."""
    with Attachment(jvm) as target, contextlib.ExitStack() as undo:
        target.check()
        name = f"hmtop-{target.pid}-{secrets.token_hex(6)}"
        for file, contents in ((f"{name}.jfc", _SETTINGS), (f"{name}.jfr", b"")):
            undo.callback(target.remove, file)
            with _explained(target), os.fdopen(target.create(file), "wb") as opened:
                opened.write(contents)
        # Set before the start, which the JVM completes even if nobody is left waiting for it.
        undo.callback(_stop, target, name)
        backstop = f"duration={round(2 * seconds + _TIMEOUT)}s filename=/tmp/{name}.jfr dumponexit=false"
        _command(target, f"JFR.start name={name} settings=/tmp/{name}.jfc {backstop}", "Started recording")
        target.remove(f"{name}.jfc")
        yield Recording(target, name)


class SampledObjects(NamedTuple):
    samples: list[OldObject]
    pause: float


class Recording:
    def __init__(self, target: Attachment, name: str) -> None:
        self._target, self._name = target, name

    def wait(self, seconds: float, stop: threading.Event) -> bool:
        """The recorder reports only objects that have met a collection. False if the task's have not."""
        began, first = time.monotonic(), self._sample()
        self._sleep(seconds / 3, stop)
        early = self._sample()
        self._sleep(seconds * 2 / 3, stop)
        while (now := self._sample()) and first and early:
            if _collections(now) > _collections(early) or self._is_idle(first, now):
                return True
            if time.monotonic() > began + 2 * seconds:
                break
            self._sleep(0.25, stop)
        return False

    def collect(self) -> float:
        """Returns the pause."""
        return self._timed("GC.run", "")

    def sampled_objects(self) -> SampledObjects:
        file = f"/tmp/{self._name}.jfr"
        pause = self._timed(f"JFR.dump name={self._name} filename={file} path-to-gc-roots=true", "Dumped")
        try:
            with _explained(self._target):
                return SampledObjects(read_old_objects(self._target.process.read(file, _MAX_BYTES)), pause)
        except BadRecording:
            raise HmtopError(f"PID {self._target.pid}", "its recording cannot be read", USE_A_DUMP) from None

    def _timed(self, command: str, expected: str) -> float:
        """The time at safepoints if the JVM publishes it, or else all the time that it took."""
        began, before = time.monotonic(), self._paused()
        _command(self._target, command, expected)
        took, after = time.monotonic() - began, self._paused()
        return took if before is None or not after else min(after - before, took)

    def _sleep(self, seconds: float, stop: threading.Event) -> None:
        if stop.wait(seconds):
            raise StoppedError(self._target.pid)

    def _is_idle(self, first: Sample, now: Sample) -> bool:
        with self._counters() as counters:
            unchanged = _collections(now) == _collections(first) and _used(now) - _used(first) < _IDLE
            return unchanged and counters is not None and not counters.stale

    def _sample(self) -> Sample | None:
        with self._counters() as counters:
            return counters.sample(0, "", 0) if counters else None

    def _paused(self) -> float | None:
        with self._counters() as counters:
            ticks = counters.number(b"sun.rt.safepointTime") if counters else None
            frequency = counters.number(b"sun.os.hrt.frequency") if counters else None
        return ticks / frequency if ticks is not None and frequency else None

    @contextlib.contextmanager
    def _counters(self) -> Iterator[PerfCounters | None]:
        try:
            counters = PerfCounters(self._target.process)
        except (OSError, ValueError):
            yield None
        else:
            with contextlib.closing(counters):
                yield counters


def _collections(sample: Sample) -> int:
    return (sample.young_count or 0) + (sample.full_count or 0) + (sample.concurrent_count or 0)


def _used(sample: Sample) -> int:
    return (sample.eden_used or 0) + (sample.old_used or 0)


def _command(target: Attachment, command: str, expected: str) -> str:
    """Flight Recorder's commands report most failures as ordinary output."""
    try:
        output = target.run("jcmd", command, timeout=_TIMEOUT)
        if expected in output:
            return output
    except CommandFailed as error:
        output = error.cause
    said = output.strip().partition("\n")[0].rpartition("Exception: ")[2].rstrip(".")[:200]
    raise HmtopError(f"PID {target.pid}", f"Flight Recorder cannot run in it ({said})", USE_A_DUMP)


def _stop(target: Attachment, name: str) -> None:
    with contextlib.suppress(HmtopError, OSError):
        _command(target, f"JFR.stop name={name}", "Stopped")
        if "No available recordings" in _command(target, "JFR.check", ""):
            _remove_repository(target, _command(target, "JFR.configure", ""))


def _remove_repository(target: Attachment, configuration: str) -> None:
    """The recorder's empty folder would outlive a task that is killed. It makes another when it needs one."""
    found = re.search(
        rf"^Repository path: (.*)/([\d_]{{19}}_{target.process.nspid}[\d_]*)$", configuration, re.M
    )
    if not found:
        return
    parent = os.open(Path(target.process.path(found[1])), os.O_PATH | os.O_DIRECTORY | os.O_CLOEXEC)
    try:
        folder = os.stat(found[2], dir_fd=parent, follow_symlinks=False)
        if folder.st_uid == target.process.uid:
            os.rmdir(found[2], dir_fd=parent)
    finally:
        os.close(parent)


@contextlib.contextmanager
def _explained(target: Attachment) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"a recording of up to {size(_MAX_BYTES)} cannot pass through its /tmp ({error.strerror})"
        raise HmtopError(f"PID {target.pid}", cause, USE_A_DUMP) from error
