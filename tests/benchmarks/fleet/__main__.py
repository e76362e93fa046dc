"""python -m tests.benchmarks.fleet"""

import contextlib
import sys
import tempfile
from pathlib import Path

import click

from hmtop import paths
from tests.benchmarks.fleet import on_spark, reruns, scale
from tests.benchmarks.fleet.jobs import JOBS
from tests.benchmarks.fleet.nights import Cluster

_RUNS = paths.cache() / "spark" / "fleet"
_TESTS = Path(__file__).parents[2]


@click.group()
def main():
    """The fleet's figures in docs/figures.md."""


@main.command("reruns")
@click.argument("names", nargs=-1, type=click.Choice([job.name for job in JOBS]))
@click.option("--rules/--no-rules", default=True, help="Run DataFlint's and KRR's too.")
def rerun(names, rules):
    """Runs what is not yet in the cache, which takes about 35 minutes of CPU. Exits 1 on a missed target."""
    _RUNS.mkdir(parents=True, exist_ok=True)
    jobs = [job for job in JOBS if job.name in names or not names]
    policies = ["guessed", *["dataflint", "krr"] * rules, "hmtop"]
    with contextlib.ExitStack() as stack:
        sys.exit(not reruns.score(Cluster(_RUNS, stack), jobs, policies))


@main.command("scale")
@click.option("--logs", default=10_000)
def measure(logs):
    """It takes its logs with the plugin from the reruns."""
    seeds = scale.seeds(_RUNS)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = scale.ours(Path(folder), logs, seeds), scale.peer(Path(folder), logs, seeds)
    print(f"{theirs / ours:.1f} times as fast")


@main.command("on-spark")
def compare():
    """Exits 1 unless a local cluster gives what this machine does."""
    places = (
        "diagnosis/cases",
        "engines/spark/plugin/fixtures",
        "formats/fixtures/history",
        "fleet/nights.tar.xz",
        "trace/version1.jsonl.gz",
    )
    sys.exit(not on_spark.agrees([_TESTS / place for place in places]))


main()
