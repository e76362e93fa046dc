"""python -m tests.benchmarks.corpus"""

import sys
from pathlib import Path

import click

from hmtop import paths
from tests.benchmarks.corpus import advised
from tests.benchmarks.corpus.pack import pack as pack_case
from tests.benchmarks.corpus.plan import CASES, HALF
from tests.benchmarks.scorecard.store import RECORDINGS

_RAW = click.option(
    "--raw",
    type=click.Path(path_type=Path),
    default=paths.cache() / "corpus",
    help="Where the runs are kept.",
)
_ONLY = click.option("--only", default="", metavar="TEXT", help="The cases with this in HALF/NAME.")


def _folders(raw, only):
    return [(case, raw / HALF[name] / name) for name, case in CASES.items() if only in f"{HALF[name]}/{name}"]


@click.group()
def main():
    """Hadoop's examples, streaming, Pig and Hive, on the demo's cluster."""


@main.command()
@_RAW
@_ONLY
@click.option("--jobs", default=2, help="How many jobs run at once (2).")
def record(raw, only, jobs):
    """Runs the cases that have not run yet."""
    from tests.benchmarks.corpus.recorder import record_all

    record_all(_folders(raw.resolve(), only), jobs)


@main.command()
@_RAW
@_ONLY
def pack(raw, only):
    """Writes the runs to tests/recordings, reading their logs and settings anew."""
    for case, folder in _folders(raw, only):
        if folder.exists():
            truths = pack_case(case, folder, RECORDINGS / "mapreduce" / HALF[case.name]).values()
            labels = [(truth.cause or "healthy") if truth.labelled else "neither" for truth in truths]
            print(f"{HALF[case.name]}/{case.name}:", *labels)


@main.command()
@click.argument("names", nargs=-1)
@_RAW
@click.option("--jobs", default=1, help="How many jobs run at once (1).")
@click.option("--no-rerun", is_flag=True, help="Stop after the first runs and their advice.")
def advise(names, raw, jobs, no_rerun):
    """Runs six failing and four oversized jobs, or those of NAMES, and then again with hmtop's advice.

    Runs that are in the cache are skipped. Exits 1 if a target is missed.
    """
    from tests.benchmarks.corpus.recorder import record_all

    raw, chosen = raw.resolve(), {case.name: case for case in advised.chosen()}
    if not chosen.keys() >= set(names):
        raise click.BadParameter(f"choose from {', '.join(chosen)}", param_hint="NAMES")
    cases = [chosen[name] for name in names or chosen]
    record_all([(case, advised.first_run(raw, case)) for case in cases], jobs)
    pairs = [(case, advised.with_advice(raw, case)) for case in cases]
    for pair in pairs:
        print(f"{pair[0].name}: {advised.changed(*pair)}", flush=True)
    if not no_rerun:
        record_all([run for pair in pairs for run in advised.reruns(raw, *pair)], jobs)
        text, met = advised.summary(raw, pairs)
        print(f"\n{text}")
        sys.exit(not met)


main()
