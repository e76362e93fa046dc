"""hmtop explain"""

import json
import os
import shutil
import sys
from collections.abc import Sequence

import click
import msgspec

from hmtop.cli.flags.options import LOCATION, json_option, server_job_option
from hmtop.cli.flags.stated import read_stated
from hmtop.diagnosis.from_text import explain
from hmtop.diagnosis.glossary import look_up
from hmtop.errors import HmtopError
from hmtop.formats.logs import texts_in
from hmtop.inputs.location import Location, files_in
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Diagnosis
from hmtop.report.diagnoses import WIDTH, described, explained
from hmtop.trace.header import FORMAT


@click.command(
    epilog="""\b
Examples:
  hmtop explain                    (then paste the error, and press Ctrl-D)
  hmtop explain console.txt --conf spark-defaults.conf
  yarn logs -applicationId application_1700000000000_0042 | hmtop explain
  hmtop explain --cause hot-key"""
)
@click.argument("paths", nargs=-1, type=LOCATION, metavar="[LOCATION]...")
@click.option(
    "--conf",
    "confs",
    multiple=True,
    metavar="FILE",
    help="The job's settings, as a file or as KEY=VALUE. Repeatable.",
)
@click.option("-D", "defines", multiple=True, metavar="KEY=VALUE", help="A setting that the job ran with.")
@click.option("--cause", metavar="NAME", help="Print what this cause means, its evidence and its cures.")
@server_job_option
@json_option
def command(
    paths: tuple[Location, ...],
    confs: tuple[str, ...],
    defines: tuple[str, ...],
    cause: str | None,
    as_json: bool,
    **_: object,
) -> None:
    """Say what died, of what, and which setting cures it, from the text of an error.

    LOCATION is console output, a log, a folder of logs, a recording, or - for standard input, which is the
    default.
    Exits 1 for a memory failure, 0 for another failure, and 2 if it recognises none.
    """
    width = min(shutil.get_terminal_size((WIDTH, 0)).columns, WIDTH)
    if cause is not None:
        if paths:
            raise click.UsageError("Give either --cause or a LOCATION.")
        entry = look_up(cause)
        click.echo(json.dumps(msgspec.to_builtins(entry)) if as_json else described(entry, width))
        return
    assumptions = _assumptions(confs, defines)
    paths = paths or (Location("-"),)
    if any(path.is_stdin for path in paths) and sys.stdin.isatty():
        click.echo("Paste the error, then press Ctrl-D.", err=True)
    files = files_in(paths)
    recorded = any(FORMAT.encode() in file.head[:200] or file.head.startswith(b'{"Event"') for file in files)
    found = _in_recordings(paths, assumptions) if recorded else explain(texts_in(files), assumptions.given)
    if as_json:
        click.echo(json.dumps({"failures": msgspec.to_builtins(found)}))
    if not found:
        remedy = "Give the lines around the first error, or all that `yarn logs` prints"
        remedy = "`hmtop check` gives each JVM's verdict" if recorded else remedy
        raise HmtopError(paths[0], "no failure is recognised in it", remedy)
    if not as_json:
        click.echo(explained(found, width))
    sys.exit(1 if found[0].failure != "none" else 0)


def _in_recordings(paths: Sequence[Location], assumptions: Assumptions) -> list[Diagnosis]:
    from hmtop.engines.advisor import advise_run
    from hmtop.feeds.recordings import load
    from hmtop.report.outline import by_job

    jobs = by_job(load(paths, assumptions).summaries(brief=True))
    found = (each for job in jobs for each in advise_run(job, assumptions).diagnoses if each.attempt)
    return sorted(found, key=lambda each: each.failure == "none")


def _assumptions(confs: Sequence[str], defines: Sequence[str]) -> Assumptions:
    """Spark's users give --conf a setting, and Hadoop's a file."""
    pairs = [conf for conf in confs if "=" in conf and not os.path.exists(conf)]  # noqa: PTH110 (never raises)
    files = [conf for conf in confs if conf not in pairs]
    return read_stated({"confs": files, "defines": [*pairs, *defines]})[0]
