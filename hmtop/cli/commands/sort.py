"""hmtop sort"""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click

from hmtop.cli.flags.options import PATH
from hmtop.text import count, printable
from hmtop.vmstream.keyfile import Report, sort_file
from hmtop.vmstream.library import load
from hmtop.vmstream.sorting import KEY_TYPES, MAX_THREADS

_USUAL_THREADS = 4


@click.command(
    epilog="""\b
Examples:
  head -c 1G /dev/urandom > keys.bin && hmtop sort keys.bin sorted.bin
  hmtop sort prices.npy sorted.npy
  hmtop sort --type int64 --pairs --threads 2 index.bin index.bin"""
)
@click.argument("source", type=PATH, metavar="IN")
@click.argument("target", type=click.Path(path_type=Path, readable=False), metavar="OUT")
@click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    metavar="N",
    help=f"By default one for each CPU, up to {_USUAL_THREADS}.",
)
@click.option("--pairs", is_flag=True, help="Each key is followed by 8 bytes that move with it.")
@click.option(
    "--type",
    "key_type",
    type=click.Choice(KEY_TYPES, case_sensitive=False),
    help="Of a raw file's keys (uint64). A .npy file says its own.",
)
def command(source: Path, target: Path, threads: int | None, pairs: bool, key_type: str | None) -> None:
    """Sort a file of 64-bit keys, raw or .npy, in little more memory than its size.

    OUT may be IN. It appears only when it is complete, so a failure leaves things as they were.
    """
    load()  # off Linux, this is what there is to say
    threads = threads or min(len(os.sched_getaffinity(0)), _USUAL_THREADS)
    started = time.monotonic()
    with _progress_bar() as report:
        layout = sort_file(source, target, threads, pairs, report, key_type)
    items = count(layout.items, "pair" if pairs else "key")
    summary = f"{items} sorted in {time.monotonic() - started:.1f} s, as {layout.key_type}"
    click.echo(printable(f"{target}: {summary}"), err=True)


@contextlib.contextmanager
def _progress_bar() -> Iterator[Report]:
    if not sys.stderr.isatty():
        yield lambda stage, share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        stages = {stage: bars.add_task(stage, total=1) for stage in ("reading", "sorting", "writing")}
        yield lambda stage, share: bars.update(stages[stage], completed=share)
