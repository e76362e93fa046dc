"""hmtop bench"""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from hmtop.cli.flags.options import PATH, SIZE, group, json_option
from hmtop.errors import HmtopError
from hmtop.events.bench import BenchPlan, BenchStart, BenchTrial
from hmtop.text import GIB, size, table
from hmtop.trace.writer import TraceWriter
from hmtop.vmstream.bench import plans
from hmtop.vmstream.bench.results import BenchRun, columns_of, describe
from hmtop.vmstream.bench.runner import FOLDER, Runner
from hmtop.vmstream.sorting import MAX_THREADS


def _shared_options(benchmark: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return group(
        click.option("--size", "nbytes", type=SIZE, default=GIB, help="How much data, n (1g)."),
        click.option(
            "--peer",
            "peers",
            type=click.Choice([*plans.PEERS[benchmark], "none"], case_sensitive=False),
            multiple=True,
            help="Run only this peer. Repeatable.",
        ),
        click.option(
            "--rounds",
            type=click.IntRange(1, 100),
            default=1,
            metavar="N",
            help="Give each contender N turns, and report the median time and the highest peak (1).",
        ),
        click.option("-o", "--output", type=PATH, metavar="TRACE", help="Also record, for `hmtop replay`."),
        json_option,
    )


_pool_options = group(
    click.option("--block-size", type=SIZE, default=plans.BLOCK_SIZE, help="Of the pool's blocks (2m)."),
    click.option(
        "--blocks",
        type=click.IntRange(4, 4096),
        default=plans.BLOCK_COUNT,
        metavar="N",
        help="How many blocks the pool has (8).",
    ),
)


@click.group(epilog="Example: hmtop bench sort --size 512m --peer numpy")
def command() -> None:
    """Measure the native sort and streams beside their peers.

    Every result is verified, and a wrong one exits 1. A size that does not fit in free memory is refused.
    """


@command.command(epilog="Example: hmtop bench sort --distribution all --threads 2 --peer numpy --rounds 3")
@click.option(
    "--distribution",
    "distributions",
    type=click.Choice([*plans.DISTRIBUTIONS, "all"], case_sensitive=False),
    multiple=True,
    default=["uniform"],
    help="Of the keys (uniform). Repeatable.",
)
@click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    multiple=True,
    metavar="N",
    help="For hmtop's sort (1 and 2). Repeatable.",
)
@click.option("--block-size", type=SIZE, default=0, help="How much moves at once (to suit the size).")
@click.option("--argsort", is_flag=True, help="Find the keys' order instead, beside numpy.argsort.")
@_shared_options("sort")
def sort(distributions: tuple[str, ...], threads: tuple[int, ...], block_size: int, **options: Any) -> None:
    """Sort 64-bit keys beside numpy.sort, Highway's vqsort, a classic 2n bucket sort and qsort.

    NumPy and vqsort each run their fastest kernel for these keys, and SPEED is over the fastest peer.
    vqsort is left out unless Highway (libhwy-dev) was there when hmtop was installed.
    """
    names = plans.DISTRIBUTIONS if "all" in distributions else dict.fromkeys(distributions)
    settings = threads or plans.usual_threads(), block_size, _peers("sort", options), options["rounds"]
    if (argsort := options["argsort"]) and (block_size or set(options["peers"]) - {"numpy", "none"}):
        raise click.UsageError("--argsort takes no --block-size, and no peer but numpy.")
    _bench([plans.sort_plan(options["nbytes"], name, *settings, argsort) for name in names], options)


@command.command(epilog="Example: hmtop bench stream --size 64g --blocks 16 --peer none")
@_pool_options
@_shared_options("stream")
def stream(**options: Any) -> None:
    """Write and read through the three models of stream, beside ordinary buffers."""
    _bench([_stream_plan("stream", options)], options)


@command.command(epilog="Example: hmtop bench io --size 4g --cache cold --dir /data")
@click.option(
    "--cache",
    type=click.Choice(["warm", "cold"], case_sensitive=False),
    default="warm",
    help="cold syncs each file as part of writing, and drops it from the page cache before reading (warm).",
)
@click.option(
    "--dir",
    "folder",
    type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
    default=FOLDER,
    help=f"Where the temporary file goes ({FOLDER}).",
)
@_pool_options
@_shared_options("io")
def io(**options: Any) -> None:
    """Write and read a file through the three models, beside read(2), mmap and C++'s fstream."""
    _bench([_stream_plan("io", options)], options)


def _peers(benchmark: str, options: dict[str, Any]) -> Sequence[str]:
    named = options["peers"] or plans.usual_peers(benchmark)
    return [peer for peer in plans.PEERS[benchmark] if peer in named]


def _stream_plan(benchmark: str, options: dict[str, Any]) -> BenchPlan:
    settings = options["block_size"], options["blocks"], options.get("cache", ""), options["rounds"]
    return plans.stream_plan(benchmark, options["nbytes"], _peers(benchmark, options), *settings)


def _bench(wanted: list[BenchPlan], options: dict[str, Any]) -> None:
    output: Path | None = options["output"]
    if str(output) == "-":
        raise HmtopError("-o", "standard output is for the results", "Name a file")
    runners = [Runner(plan, options.get("folder", FOLDER)) for plan in wanted]
    runs = []
    with ExitStack() as stack:
        trace = stack.enter_context(TraceWriter(output)) if output else None
        for runner in runners:
            runs.append(run := _follow(runner, trace))
            if run.finished and not options["as_json"]:
                click.echo(_as_text(run))
            if run.end and run.end.cause:
                raise HmtopError(describe(run.plan), run.end.cause, "Try a smaller size, or other settings")
    if options["as_json"]:
        click.echo(json.dumps({"runs": [run.as_json() for run in runs]}))
    else:
        click.echo(f"On {runs[0].start.machine}.")
    if output:
        click.echo(f"Recorded. Run `hmtop replay {output}` and press 5.", err=True)
    if not all(entry.verified for run in runs for entry in run.finished):
        raise SystemExit(1)


def _follow(runner: Runner, trace: TraceWriter | None) -> BenchRun:
    with closing(runner.events()) as events:
        for event in events:
            if trace:
                trace.write([event])
            if isinstance(event, BenchStart):
                run = BenchRun(event)
            run.feed(event)
            if sys.stderr.isatty() and (isinstance(event, BenchTrial) or run.end):
                doing = f"{plans.title_of(run.current.name)} on {size(run.plan.size)}…" if run.current else ""
                click.echo(f"\r\x1b[K{doing}", err=True, nl=False)
    return run


def _as_text(run: BenchRun) -> str:
    columns = columns_of(run.plan)
    headings = [column.heading for column in columns]
    rows = [[column.cell(run, entry) for column in columns] for entry in run.finished]
    rounds = f", median of {run.plan.rounds}" if run.plan.rounds > 1 else ""
    return f"{describe(run.plan)}{rounds}\n{table(headings, rows, right=headings[1:-1])}\n"
