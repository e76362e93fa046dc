"""hmtop heap PID, and hmtop heap --jmx"""

import time
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec.structs import asdict, replace

from hmtop.analyzer.arrangement import SortedHistogram, arrange_latest, has_room_for_agent
from hmtop.errors import HmtopError
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import Jvm
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import TaskSummary, TaskView
from hmtop.monitor.monitor import Monitor
from hmtop.sources import flight_recorder, holder_search
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import duration, printable, size

_TIMEOUT = 40.0
_INTERVAL = 0.25
_RATE_SECONDS = 1.5


def inspect(
    pid: int | None, assumptions: Assumptions, as_json: bool, options: dict[str, Any]
) -> tuple[SortedHistogram, TaskSummary] | None:
    """None once it has written the dump that was asked for instead."""
    remotes = (options["jmx"],) if options["jmx"] else ()
    watch = Watch(
        (pid,) if pid else (), interval=_INTERVAL, jmx=remotes, jmx_credentials=options["jmx_credentials"]
    )
    with Node(watch) as node:
        monitor = Monitor(assumptions)
        monitor.feed_all(node.first_reading(_TIMEOUT))
        if options["dump"]:
            _dump(node, monitor, options["dump"], as_json)
            return None
        return _from_jvm(node, monitor, options["confirm"], options["again"])


def sample(pid: int, assumptions: Assumptions, seconds: float | None) -> tuple[HolderSurvey, TaskSummary]:
    seconds = seconds or flight_recorder.SECONDS
    with Node(Watch((pid,), interval=_INTERVAL)) as node:
        monitor = Monitor(assumptions)
        monitor.feed_all(node.first_reading(_TIMEOUT))
        jvm, task = _running(node, monitor)
        holder_search.check_room(task)
        click.echo(
            f"Sampling for {duration(seconds)}. Then the JVM pauses while references are followed.", err=True
        )
        survey = holder_search.find_holders(jvm, seconds)
        monitor.feed_all(node.poll())
    summary = monitor.summary(task.key, None)
    assert summary
    return survey, summary


def _running(node: Node, monitor: Monitor) -> tuple[Jvm, TaskView]:
    """The JVM and its current task."""
    snapshot = monitor.snapshot()
    for task in reversed(snapshot.tasks):
        if task.state != "ended" and (jvm := node.find(task.jvm)):
            return jvm, task
    for error in node.errors:
        raise HmtopError(f"--jmx: {error.where}", error.cause, error.remedy)
    raise HmtopError("The JVM", "it has ended or does not answer", "Choose one that `hmtop ps --all` lists")


def _dump(node: Node, monitor: Monitor, path: Path, as_json: bool) -> None:
    written = node.jmx.dump(_running(node, monitor)[0], path)
    record = {"path": printable(str(path.absolute())), "bytes": written}
    click.echo(msgspec.json.encode(record) if as_json else f"Wrote {record['path']} ({size(written)}).")


def _from_jvm(
    node: Node, monitor: Monitor, confirm: bool, again: float | None
) -> tuple[SortedHistogram, TaskSummary]:
    rates: dict[str, float] = {}  # from before each look, since what the agent allocates is not the task's
    for seconds in (_RATE_SECONDS, again) if again else (_RATE_SECONDS,):
        until = time.monotonic() + seconds
        for events in node.ticks():
            monitor.feed_all(events)
            jvm, task = _running(node, monitor)
            if time.monotonic() >= until:
                break
        rates |= _rates(monitor.summary(task.key, None))
        if confirm:
            click.echo("Running one full GC, which pauses the JVM.", err=True)
        snapshot = node.jmx.inspect(jvm, confirm, has_room_for_agent(task))
        # The task may have changed phase while we attached, and the snapshot belongs to the new one.
        monitor.feed_all([*node.poll(), snapshot])
    summary = monitor.summary(task.key, None)
    heap = summary and arrange_latest(summary)
    if not (summary and heap):
        raise HmtopError("The JVM", "it ended meanwhile", "Choose one that `hmtop ps --all` lists")
    return heap, replace(summary, activity=replace(summary.activity, **rates))


def _rates(summary: TaskSummary | None) -> dict[str, float]:
    activity = asdict(summary.activity) if summary else {}
    return {name: value for name, value in activity.items() if name.endswith("_rate") and value is not None}
