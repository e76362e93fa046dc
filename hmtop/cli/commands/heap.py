"""hmtop heap"""

import time
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec.structs import asdict, replace

from hmtop.analyzer.arrangement import Arrangement, arrange, arrange_latest, has_room_for_agent
from hmtop.analyzer.dump.hprof_file import is_dump
from hmtop.cli.flags.html_file import refuse_to_replace_other_files
from hmtop.cli.flags.options import DURATION, LOCATION, PATH, assumptions_from, json_option, verdict_options
from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import Jvm
from hmtop.formats.histogram import MAX_BYTES, Histogram, parse_histograms
from hmtop.formats.logs import log_text
from hmtop.inputs.location import Location, files_in
from hmtop.inputs.source import Source
from hmtop.model.assumptions import Assumptions
from hmtop.model.parts import Circumstances
from hmtop.model.views import TaskSummary, TaskView
from hmtop.monitor.monitor import Monitor
from hmtop.report.contents import as_record, as_text
from hmtop.sources import flight_recorder, holder_search
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import duration, printable, size, warn

_TIMEOUT = 40.0
_INTERVAL = 0.25
_RATE_SECONDS = 1.5


@click.command(
    "heap",
    epilog="""\b
Examples:
  hmtop heap 4711 --holders
  hmtop heap --file task.hprof --html task.html
  hmtop heap 4711 --confirm --again 10""",
)
@click.argument("pid", type=click.IntRange(1, 2**31 - 1), required=False)
@click.option(
    "--holders",
    is_flag=True,
    help="Name the fields that keep what it allocates, and the lines. It pauses the task.",
)
@click.option("--seconds", type=DURATION, metavar="S", help="With --holders: how long to sample (10).")
@click.option(
    "--confirm", is_flag=True, help="Run one full GC first. It pauses the task and settles the verdict."
)
@click.option(
    "--again", type=DURATION, metavar="S", help="Take a second snapshot after this long, to show growth."
)
@click.option("--dump", type=PATH, metavar="FILE", help="Write a heap dump instead. It pauses the task.")
@click.option(
    "--jmx", metavar="HOST:PORT", help="Look inside the JVM behind this JMX agent instead of a PID."
)
@click.option("--jmx-credentials", metavar="FILE", help="A file with the agent's user and password.")
@click.option(
    "--file",
    "locations",
    type=LOCATION,
    multiple=True,
    metavar="FILE",
    help="Read a heap dump, or saved `jmap -histo` output, instead. A second histogram shows growth.",
)
@click.option(
    "--live", is_flag=True, help="With --file: it came from `jmap -histo:live`, so holds no garbage."
)
@click.option(
    "--top", type=click.IntRange(1), default=15, metavar="N", help="How many classes or holders to list (15)."
)
@click.option("--html", type=PATH, metavar="FILE", help="Also draw the holders as a page.")
@verdict_options
@json_option
def command(
    pid: int | None, locations: tuple[Location, ...], top: int, as_json: bool, **options: Any
) -> None:
    """Show what fills a heap and who holds it, beside what the model predicts.

    With a PID alone, it pauses the JVM while objects are counted by class, and forces no collection.
    """
    _check_usage(pid, locations, options)
    files = files_in(locations)
    assumptions = assumptions_from(options)
    if any(map(is_dump, files)) or options["holders"] or options["html"]:
        _holders(pid, files, assumptions, top, as_json, options)
        return
    summary = None
    if files:
        heap = _from_files(files, options["live"], assumptions)
    else:
        remotes = (options["jmx"],) if options["jmx"] else ()
        watch = Watch(
            (pid,) if pid else (), interval=_INTERVAL, jmx=remotes, jmx_credentials=options["jmx_credentials"]
        )
        with Node(watch) as node:
            monitor = Monitor(assumptions)
            monitor.feed_all(node.first_reading(_TIMEOUT))
            if options["dump"]:
                _dump(node, monitor, options["dump"], as_json)
                return
            heap, summary = _from_jvm(node, monitor, options["confirm"], options["again"])
    click.echo(msgspec.json.encode(as_record(heap, summary, top)) if as_json else as_text(heap, summary, top))


def _check_usage(pid: int | None, files: tuple[Location, ...], options: dict[str, Any]) -> None:
    if bool(pid) + bool(files) + bool(options["jmx"]) != 1:
        raise click.UsageError("Name one heap: a PID (see `hmtop ps`), --file or --jmx.")
    if files and (options["confirm"] or options["again"] or options["dump"]):
        raise click.UsageError("--confirm, --again and --dump need a running JVM, not --file.")
    if options["live"] and not files:
        raise click.UsageError("--live describes a --file. For a running JVM, use --confirm.")
    if options["dump"] and (options["confirm"] or options["again"]):
        raise click.UsageError("--dump goes alone, without --confirm or --again.")
    if options["holders"] and any(options[name] for name in ("confirm", "again", "dump", "jmx")):
        raise click.UsageError("--holders takes a PID, without --confirm, --again, --dump or --jmx.")
    if options["seconds"] and (files or not options["holders"]):
        raise click.UsageError("--seconds goes with a PID and --holders.")
    if options["html"] and not (files or options["holders"]):
        raise click.UsageError("--html draws holders, so it needs --holders or a dump as --file.")


def _holders(
    pid: int | None,
    files: list[Source],
    assumptions: Assumptions,
    top: int,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    from hmtop.cli.commands.heap_holders import Wanted, show_dump, show_samples

    if len(files) > 1:
        raise click.UsageError("Name one dump, and no other --file.")
    if options["html"]:
        refuse_to_replace_other_files(options["html"])
    wanted = Wanted(top, as_json, options["html"])
    if pid:
        show_samples(*_sample(pid, assumptions, options["seconds"] or flight_recorder.SECONDS), wanted)
    else:
        show_dump(files[0], assumptions, wanted)


def _sample(pid: int, assumptions: Assumptions, seconds: float) -> tuple[HolderSurvey, TaskSummary]:
    with Node(Watch((pid,), interval=_INTERVAL)) as node:
        monitor = Monitor(assumptions)
        monitor.feed_all(node.first_reading(_TIMEOUT))
        jvm, task = _running(node, monitor)
        holder_search.check_room(task)
        click.echo(
            f"Sampling for {duration(seconds)}. Then the task pauses while references are followed.", err=True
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
) -> tuple[Arrangement, TaskSummary]:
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
            click.echo("Running one full GC, which pauses the task.", err=True)
        snapshot = node.jmx.inspect(jvm, confirm, has_room_for_agent(task))
        # The task may have changed phase while we attached, and the snapshot belongs to the new one.
        monitor.feed_all([*node.poll(), snapshot])
    summary = monitor.summary(task.key, None)
    heap = summary and arrange_latest(summary)
    if not (summary and heap):
        raise HmtopError("The JVM", "its task ended meanwhile", "Choose one that `hmtop ps --all` lists")
    return heap, replace(summary, activity=replace(summary.activity, **rates))


def _rates(summary: TaskSummary | None) -> dict[str, float]:
    activity = asdict(summary.activity) if summary else {}
    return {name: value for name, value in activity.items() if name.endswith("_rate") and value is not None}


def _from_files(files: list[Source], live: bool, assumptions: Assumptions) -> Arrangement:
    histograms = [found for file in files for found in parse_histograms(log_text(file, MAX_BYTES), file.name)]
    if not histograms[-1].complete:
        warn(f"{files[-1].name}: no Total line, so only its rows are counted.")
    previous = histograms[0].snapshot(0, "", live, registry.TELLTALE_CLASSES) if len(histograms) > 1 else None
    return arrange(
        histograms[-1].snapshot(0, "", live, registry.TELLTALE_CLASSES),
        previous,
        _circumstances(histograms[-1], assumptions),
    )


def _circumstances(histogram: Histogram, assumptions: Assumptions) -> Circumstances:
    names = [row.name for row in histogram.rows]
    return next(
        filter(None, (e.circumstances(names, assumptions) for e in registry.ENGINES)), Circumstances()
    )
