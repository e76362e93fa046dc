"""hmtop explain"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from hmtop.cli.flags.options import PATH, json_option
from hmtop.cli.flags.stated import read_stated
from hmtop.diagnosis.explanation import explain
from hmtop.errors import HmtopError
from hmtop.formats.blocks import STANDARD_INPUT, blocks_of, files_under
from hmtop.report.explained import WIDTH, explained
from hmtop.text import MIB

_WORTH_A_BAR = 64 * MIB


@click.command(
    epilog="""\b
Examples:
  hmtop explain                    (then paste the error, and press Ctrl-D)
  hmtop explain console.txt --conf job.xml
  yarn logs -applicationId application_1700000000000_0042 | hmtop explain"""
)
@click.argument("paths", nargs=-1, type=PATH, metavar="[FILE]...")
@click.option(
    "--conf",
    "confs",
    multiple=True,
    metavar="FILE",
    help="The job's settings, as a file or as KEY=VALUE. Repeatable.",
)
@click.option("-D", "defines", multiple=True, metavar="KEY=VALUE", help="A setting that the job ran with.")
@json_option
def command(paths: tuple[Path, ...], confs: tuple[str, ...], defines: tuple[str, ...], as_json: bool) -> None:
    """Say what died, of what, and which setting cures it, from the text of an error.

    FILE is console output, a log, a folder of logs, or - for standard input, which is the default.
    Exits 1 for a memory failure, 0 for another failure, and 2 if it recognises none.
    """
    settings = _settings(confs, defines)
    paths = paths or (STANDARD_INPUT,)
    if STANDARD_INPUT in paths and sys.stdin.isatty():
        click.echo("Paste the error, then press Ctrl-D.", err=True)
    files = [file for path in paths for file in files_under(path)]
    with _progress(files) as advance:
        found = explain((blocks_of(file, advance, file not in paths) for file in files), settings)
    if as_json:
        click.echo(json.dumps({"failures": msgspec.to_builtins(found)}))
    if not found:
        where = "standard input" if paths[0] == STANDARD_INPUT else paths[0]
        remedy = (
            "Give the lines around the first error, or all that `yarn logs` prints. `hmtop check` reads"
            " recordings"
        )
        raise HmtopError(where, "no failure is recognised in it", remedy)
    if not as_json:
        click.echo(explained(found, min(shutil.get_terminal_size((WIDTH, 0)).columns, WIDTH)))
    sys.exit(1 if found[0].failure != "none" else 0)


def _settings(confs: Sequence[str], defines: Sequence[str]) -> dict[str, str]:
    """Spark's users give --conf a setting, and Hadoop's a file."""
    pairs = [conf for conf in confs if "=" in conf and not os.path.exists(conf)]  # noqa: PTH110 (never raises)
    files = [Path(conf) for conf in confs if conf not in pairs]
    return read_stated({"confs": files, "defines": [*pairs, *defines]})[1].everything()


@contextmanager
def _progress(files: Sequence[Path]) -> Iterator[Callable[[int], None]]:
    """A pipe has no size, so its bar only counts."""
    piped = STANDARD_INPUT in files and not sys.stdin.isatty()
    total = sum(file.stat().st_size for file in files if file.is_file())
    if not sys.stderr.isatty() or not (piped or total > _WORTH_A_BAR):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = ("Reading", BarColumn(), DownloadColumn(binary_units=True), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=None if piped else total)
        yield lambda nbytes: progress.advance(task, nbytes)
