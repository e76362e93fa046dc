"""A real recording, and copies of it for other times and nodes.

It was made by `hmtop record` on YARN (Hadoop 3.5.0, JDK 17), and is the fixture of trace version 1: never
record it again. One map is healthy, one leaks until it runs out of memory, and the reducer is then stopped.
"""

import functools
from pathlib import Path

from msgspec.structs import replace

from hmtop.events.jvm import Attempt, Jvm
from hmtop.trace.reader import read_events
from hmtop.trace.writer import TraceWriter

VERSION_1 = Path(__file__).parent / "trace" / "version1.jsonl.gz"
JOB = "1798219644819_0012"
HEALTHY, LEAKING, REDUCER = (f"attempt_{JOB}_{task}_0" for task in ("m_000000", "m_000001", "r_000000"))
START, END = 1798220466.455, 1798220572.94


@functools.cache
def recorded():
    return tuple(read_events(VERSION_1))


def copy_of(events, number, later=0.0, host="node1", job=None, job_name=None):
    """As other JVMs, and as job `number` unless `job` says otherwise."""

    def moved(event):
        changes = {"t": round(event.t + later, 3), "jvm": f"{host}/{event.jvm.partition('/')[2]}{number}"}
        if isinstance(event, Jvm):
            changes |= {"host": host, "started": event.started + later}
        elif isinstance(event, Attempt):
            attempt = event.attempt.replace(JOB, f"{JOB[:-4]}{number if job is None else job:04}")
            changes |= {"attempt": attempt, "job_name": job_name or event.job_name}
        return replace(event, **changes)

    return [moved(event) for event in events]


def saved(path, events):
    with TraceWriter(path) as writer:
        writer.write(events)
    return path
