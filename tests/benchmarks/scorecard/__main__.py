"""python -m tests.benchmarks.scorecard"""

import sys
from pathlib import Path

import click

from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.card import print_card
from tests.benchmarks.scorecard.halves import HALVES, HELD_OUT
from tests.benchmarks.scorecard.replay import judge

_THROTTLED = "throttled"
_ONLY = click.option("--only", default="", metavar="TEXT", help="The cases with this in their name.")


@click.group(epilog="Example: python -m tests.benchmarks.scorecard score tuning --only pig")
def main():
    """How often hmtop is right about recorded tasks."""


@main.command()
@click.argument("sets", type=click.Choice([*HALVES, _THROTTLED]), nargs=-1)
@_ONLY
@click.option("--engine", default="*", help="Its folder of recordings alone, such as mapreduce.")
@click.option(
    "--folder", type=click.Path(path_type=Path), default=store.RECORDINGS, help="Of the recordings."
)
@click.option("--misses", default=20, help="How many misses to list for each figure (20).")
@click.option("--reveal", is_flag=True, help="List the held-out half's misses too.")
def score(sets, only, engine, folder, misses, reveal):
    """Prints a card for each set, or for all three. Exits 1 if a target is missed."""
    met = []
    for name in sets or (*HALVES, _THROTTLED):
        hidden = name == HELD_OUT and not reveal
        for root in [folder] if name == _THROTTLED else sorted(folder.glob(f"{engine}/{name}")):
            if cases := [case for case in store.names_in(root) if only in case or hidden]:
                print(f"== {name if root == folder else root.relative_to(folder)}: {len(cases)} cases\n")
                tasks = [task for case in cases for task in judge(root, case)]
                met.append(print_card(tasks, 0 if hidden else misses, name == _THROTTLED))
                print()
    if not met:
        raise click.UsageError(f"No such case is recorded in {folder}.")
    sys.exit(not all(met))


@main.command()
@_ONLY
@click.option("--folder", type=click.Path(path_type=Path), default=store.FOLDER, help="Of the recordings.")
@click.option("--jobs", default=3, help="How many jobs run at once (3). Each needs up to 4 GiB.")
def record(only, folder, jobs):
    """Records the throttled cases that are not yet in the folder."""
    from tests.benchmarks.scorecard.matrix import CASES
    from tests.benchmarks.scorecard.record import record

    record([case for case in CASES if only in case.name], folder, jobs)


main()
