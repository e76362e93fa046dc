"""hmtop heap"""

from typing import Any

import click
import msgspec

from hmtop.analyzer.arrangement import SortedHistogram, arrange
from hmtop.analyzer.dump.hprof_file import is_dump
from hmtop.cli.flags.html_file import refuse_to_replace_other_files
from hmtop.cli.flags.options import (
    DURATION,
    LOCATION,
    PATH,
    assumptions_from,
    general_option,
    json_option,
    verdict_options,
)
from hmtop.cli.help import SectionedCommand
from hmtop.engines import registry
from hmtop.formats.histogram import MAX_BYTES, Histogram, parse_histograms
from hmtop.formats.logs import log_text
from hmtop.inputs.location import Location, files_in
from hmtop.inputs.source import Source
from hmtop.model.assumptions import Assumptions
from hmtop.model.parts import SnapshotContext
from hmtop.report.heap import as_record, as_text
from hmtop.text import warn


@click.command(
    "heap",
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop heap 4711 --holders
  hmtop heap --file executor.hprof --html holders.html
  hmtop heap 4711 --confirm --again 10""",
)
@click.argument("pid", type=click.IntRange(1, 2**31 - 1), required=False)
@click.option(
    "--holders",
    is_flag=True,
    help="Name the fields that keep what it allocates, and the lines. It pauses the JVM.",
)
@click.option("--seconds", type=DURATION, metavar="S", help="With --holders: how long to sample (10).")
@click.option(
    "--confirm", is_flag=True, help="Run one full GC first. It pauses the JVM and settles the verdict."
)
@click.option(
    "--again", type=DURATION, metavar="S", help="Take a second snapshot after this long, to show growth."
)
@click.option("--dump", type=PATH, metavar="FILE", help="Write a heap dump instead. It pauses the JVM.")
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
@general_option(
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
        from hmtop.cli.commands.heap_live import inspect

        if not (found := inspect(pid, assumptions, as_json, options)):
            return
        heap, summary = found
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
    from hmtop.cli.commands.heap_holders import OutputOptions, show_dump, show_samples

    if len(files) > 1:
        raise click.UsageError("Name one dump, and no other --file.")
    if options["html"]:
        refuse_to_replace_other_files(options["html"])
    wanted = OutputOptions(top, as_json, options["html"])
    if pid:
        from hmtop.cli.commands.heap_live import sample

        show_samples(*sample(pid, assumptions, options["seconds"]), wanted)
    else:
        show_dump(files[0], assumptions, wanted)


def _from_files(files: list[Source], live: bool, assumptions: Assumptions) -> SortedHistogram:
    histograms = [found for file in files for found in parse_histograms(log_text(file, MAX_BYTES), file.name)]
    if not histograms[-1].complete:
        warn(f"{files[-1].name}: no Total line, so only its rows are counted.")
    previous = histograms[0].snapshot(0, "", live, registry.TELLTALE_CLASSES) if len(histograms) > 1 else None
    return arrange(
        histograms[-1].snapshot(0, "", live, registry.TELLTALE_CLASSES),
        previous,
        _circumstances(histograms[-1], assumptions),
    )


def _circumstances(histogram: Histogram, assumptions: Assumptions) -> SnapshotContext:
    names = [row.name for row in histogram.rows]
    return next(
        filter(None, (e.circumstances(names, assumptions) for e in registry.ENGINES)), SnapshotContext()
    )
