"""python -m tests.benchmarks.scorecard"""

import sys
from pathlib import Path

import click

from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.card import print_card
from tests.benchmarks.scorecard.matrix import CASES
from tests.benchmarks.scorecard.record import record
from tests.benchmarks.scorecard.replay import judge


@click.command(epilog="Example: python -m tests.benchmarks.scorecard score --only g1")
@click.argument("step", type=click.Choice(["record", "score"]), required=False)
@click.option("--only", default="", metavar="TEXT", help="The cases with this in their name.")
@click.option("--folder", type=click.Path(path_type=Path), default=store.FOLDER, help="Of the recordings.")
@click.option("--jobs", default=3, help="How many jobs run at once (3). Each needs up to 4 GiB.")
@click.option("--misses", default=20, help="How many misses to list for each figure (20).")
def main(step, only, folder, jobs, misses):
    """Records the cases that are not yet in the folder, then scores them. Exits 1 if a target is missed."""
    cases = [case for case in CASES if only in case.name]
    if step != "score":
        record(cases, folder, jobs)
    if step != "record":
        names = [case.name for case in cases if store.truth_path(folder, case.name).exists()]
        if not names:
            raise click.UsageError(f"No such case is recorded in {folder}.")
        print(f"{len(names)} of {len(CASES)} cases\n")
        sys.exit(not print_card([task for name in names for task in judge(folder, name)], misses))


main()
