"""hmtop import: a trace from what other tools saved."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hmtop.cli.flags.options import DURATION, LOCATION, PATH, group, hadoop_option, server_job_option
from hmtop.cli.flags.times import parse_time
from hmtop.cli.help import SectionedCommand
from hmtop.engines import registry
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Collection, Jvm, LogFact, Sample
from hmtop.inputs.location import Location
from hmtop.text import count, warn
from hmtop.trace.importing import Hints, NamedFile, import_files, parse_zone, require_readings
from hmtop.trace.importing.hints import Content
from hmtop.trace.writer import write_trace

_FILES: dict[Content, str] = {
    "jstat": "Saved output of jstat -gc or -gccapacity.",
    "gc-log": "A HotSpot GC log, or the stdout that holds it.",
    "syslog": "The JVM's own log, such as stderr or syslog.",
    "yarn-logs": "Saved output of yarn logs -applicationId.",
    "conf": "The job's settings, as XML.",
}

file_options = group(
    *(
        click.option(f"--{content}", type=LOCATION, multiple=True, metavar="FILE", help=f"{text} Repeatable.")
        for content, text in _FILES.items()
    )
)


@click.command(
    cls=SectionedCommand, epilog="Example: hmtop import --gc-log gc.log --syslog stderr -o run.jsonl"
)
@click.argument("paths", nargs=-1, type=LOCATION, metavar="[LOCATION]...")
@click.option("-o", "--output", required=True, type=PATH, metavar="TRACE", help="The trace to write, or -.")
@file_options
@server_job_option
@click.option(
    "--interval", type=DURATION, metavar="S", help="Seconds between jstat's rows, if it ran without -t."
)
@click.option("--tz", metavar="ZONE", help="The log's zone: +08:00 or Asia/Shanghai. Default: inferred.")
@click.option("--started", metavar="TIME", help="When the JVM started, if no file says.")
@click.option(
    "--kind",
    type=click.Choice([kind for engine in registry.ENGINES for kind in engine.kinds], case_sensitive=False),
    help="The JVM's kind, if no file says.",
)
@hadoop_option
def command(paths: tuple[Location, ...], output: Path, **options: Any) -> None:
    """Make a recording from jstat output, GC logs and a JVM's own log.

    Files named together describe one JVM, and are recognised by their content. A folder may be a
    container's log folder, or hold many of them.
    """
    named = [NamedFile(path) for path in paths]
    named += [NamedFile(path, content) for content in _FILES for path in options[content.replace("-", "_")]]
    if not named:
        raise click.UsageError("Name a file or a folder to import.")
    hints = Hints(
        warn,
        parse_zone(options["tz"]),
        options["interval"],
        parse_time(options["started"], "--started") if options["started"] else None,
        options["kind"],
        options["hadoop"],
    )
    events = import_files(named, hints)
    if not any(isinstance(event, Jvm) and event.heap.old_max for event in events):  # from jstat -gccapacity
        require_readings(events, named[0].place)
    write_trace(output, events)
    warn(f"wrote {_contents(events)} to {output}")
    if not any(_names_a_task(event) for event in events):
        warn("no file says what the JVM ran, so there is no prediction. Add its own log, or give --kind")


def _names_a_task(event: Event) -> bool:
    return isinstance(event, LogFact) or (isinstance(event, Attempt) and event.kind is not None)


def _contents(events: Sequence[Event]) -> str:
    found = Counter(map(type, events))
    nouns = {Sample: "sample", Collection: "collection", LogFact: "log fact"}
    parts = [count(found[kind], noun) for kind, noun in nouns.items() if found[kind]]
    return count(found[Jvm], "JVM") + (f" ({', '.join(parts)})" if parts else "")
