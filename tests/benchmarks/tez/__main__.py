"""python -m tests.benchmarks.tez"""

from pathlib import Path

import click

from hmtop import paths
from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.halves import HALVES
from tests.benchmarks.tez import grants, plan

_RECORDINGS = store.RECORDINGS / "tez"
_RAW = click.option("--raw", type=click.Path(path_type=Path), default=paths.cache() / "tez-runs")


@click.group(epilog="Then: python -m tests.benchmarks.scorecard score --engine tez")
def main():
    """Records Hive and Tez for the scorecard."""


@main.command()
@_RAW
def record(raw):
    """Runs the cases that the folder does not have yet."""
    from tests.benchmarks.tez.recorder import record_all

    for half in HALVES:
        record_all(plan.cases_of(half), raw / half)


@main.command()
@_RAW
def pack(raw):
    """Makes the recordings from the raw runs, with today's readers."""
    from tests.benchmarks.tez.pack import pack

    for half in HALVES:
        for case in plan.cases_of(half):
            if (raw / half / case.name / "watched.json").exists():
                pack(case, raw / half / case.name, _RECORDINGS / half)


@main.command("grants")
def compare_grants():
    """How near the buffers predicted from settings alone are to those that Tez granted."""
    for half in HALVES:
        found = grants.errors_in(_RECORDINGS / half)
        for wanted, heap in ((False, "as launched"), (True, "drifted")):
            errors = [error for error, drifted in found if drifted == wanted]
            near = f"{sum(error <= 0.02 for error in errors)} of {len(errors)} buffers within 2%"
            click.echo(f"{half}, heap {heap}: {near}, the worst {max(errors, default=0):.2%} off")


@main.command()
@_RAW
@click.argument("names", nargs=-1, required=True, type=click.Choice(list(plan.CASES)))
def cure(raw, names):
    """Runs failed cases again with the advice that their logs get."""
    from tests.benchmarks.tez.reruns import rerun

    rerun([plan.CASES[name] for name in names], raw)


main()
