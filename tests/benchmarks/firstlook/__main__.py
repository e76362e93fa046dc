"""python -m tests.benchmarks.firstlook record [JOB...]"""

import click

from tests.benchmarks.firstlook.data import ROOT
from tests.benchmarks.firstlook.plan import JOBS
from tests.benchmarks.firstlook.running import run_all

_jobs = click.argument("names", nargs=-1, type=click.Choice(list(JOBS)), metavar="[JOB]...")


@click.group()
def main():
    pass


@main.command()
@_jobs
def record(names):
    """Runs each job as planned. It prints how each ended, and nothing that hmtop says."""
    run_all((JOBS[name], ROOT / "runs" / name) for name in names or JOBS)


main()
