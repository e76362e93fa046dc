"""One look inside a heap."""

import contextlib
import time
from collections.abc import Iterator
from typing import Protocol

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.events.contents import HeapSnapshot
from hmtop.events.jvm import Jvm, Sample
from hmtop.formats.histogram import parse_histograms
from hmtop.formats.stacks import user_frames
from hmtop.sources.attach import Attachment, Refusal
from hmtop.sources.jmx.bridge import Bridges
from hmtop.sources.jmx.connection import Connection, Unanswered, connect
from hmtop.sources.jmx.conversion import sample_of
from hmtop.sources.jmx.remote import Remote
from hmtop.sources.perf import PerfCounters

TIMEOUT = 120.0
"""A full collection and a walk of a heap of tens of gigabytes."""


class Channel(Protocol):
    where: str

    def histogram(self, force_gc: bool) -> str: ...

    def stacks(self) -> str: ...

    def sample(self) -> Sample | None: ...


def inspect_heap(
    bridges: Bridges, target: Jvm | Remote, key: str, force_gc: bool, use_jmx: bool
) -> HeapSnapshot:
    with _channel(bridges, target, use_jmx) as channel:
        before = channel.sample()
        stacks = user_frames(channel.stacks())
        began = time.monotonic()
        text = channel.histogram(force_gc)
        t, took = time.time(), round(time.monotonic() - began, 3)
        after = channel.sample()
    try:
        histogram = parse_histograms(text, channel.where)[0]
    except HmtopError:
        raise HmtopError(channel.where, "it gave no class histogram", "Check that it is HotSpot") from None
    if force_gc and _skipped_collection(before, after):
        cause = "it skipped the full collection, as it does while native code holds an array"
        raise HmtopError(channel.where, cause, "Try again")
    snapshot = replace(
        histogram.snapshot(t, key, force_gc, registry.TELLTALE_CLASSES), stacks=stacks, took=took
    )
    return replace(snapshot, direct=after.direct, threads=after.threads) if after else snapshot


def _skipped_collection(before: Sample | None, after: Sample | None) -> bool:
    """Garbage taken for the live set would be a false alarm.

    ZGC and Shenandoah, which have no survivor spaces, count only reachable objects in any case.
    """
    if not (before and after) or after.survivor_used is None:
        return False
    if after.full_count is None:  # CMS through JMX
        return after.full_at in (None, before.full_at)
    return after.full_count == before.full_count


@contextlib.contextmanager
def _channel(bridges: Bridges, target: Jvm | Remote, use_jmx: bool) -> Iterator[Channel]:
    """JMX, or else the attach socket, which gives everything but the size of the direct buffers."""
    with contextlib.ExitStack() as stack:
        connection = None
        if use_jmx:
            try:
                connection = stack.enter_context(connect(bridges, target))
            except HmtopError as error:
                if isinstance(target, Remote) or isinstance(error, Refusal | Unanswered):
                    raise
        if connection:
            yield _Jmx(connection)
        else:
            assert isinstance(target, Jvm)
            yield _Socket(stack.enter_context(Attachment(target)))


class _Jmx:
    def __init__(self, connection: Connection) -> None:
        self._connection, self.where = connection, connection.where

    def histogram(self, force_gc: bool) -> str:
        return self._connection.ask("live_histogram" if force_gc else "histogram", TIMEOUT).text

    def stacks(self) -> str:
        return self._connection.ask("stacks", TIMEOUT).text

    def sample(self) -> Sample | None:
        reading = self._connection.ask("read", TIMEOUT).reading
        return sample_of(reading, 0, "") if reading else None


class _Socket:
    def __init__(self, jvm: Attachment) -> None:
        self._jvm, self.where = jvm, f"PID {jvm.pid}"

    def histogram(self, force_gc: bool) -> str:
        return self._jvm.run("inspectheap", "-live" if force_gc else "-all", timeout=TIMEOUT)

    def stacks(self) -> str:
        return self._jvm.run("threaddump", timeout=TIMEOUT)

    def sample(self) -> Sample | None:
        try:
            with contextlib.closing(PerfCounters(self._jvm.process)) as counters:
                return counters.sample(0, "", 0)
        except (OSError, ValueError):
            return None
