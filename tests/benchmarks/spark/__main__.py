"""python -m tests.benchmarks.spark"""

import subprocess
import sys
from pathlib import Path

import click

from hmtop import paths
from hmtop.demo.spark.install import compile_applications
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.scorecard import store
from tests.benchmarks.spark import event_log_speed, peaks, reruns
from tests.benchmarks.spark.capture import capture
from tests.benchmarks.spark.derive import recordings
from tests.benchmarks.spark.plan import BATCHES

_RELEASES = {"4": "4.3.0", "3.5": "3.5.9"}
_FOLDER = click.option("--folder", type=click.Path(path_type=Path), default=paths.cache() / "spark" / "runs")
_NAMES = click.argument("names", nargs=-1)


def run(batch, folder, probed=True):
    """PyPI's Spark, since Maven's has neither Python workers nor examples."""
    target = paths.cache() / "spark" / f"pyspark-{_RELEASES[batch.spark]}"
    if not target.exists():
        wanted = f"pyspark=={_RELEASES[batch.spark]}"
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, wanted], check=True
        )
    installed = (target / "pyspark").resolve()
    capture(batch, installed, compile_applications(installed, jdk_of(batch.java)), folder, probed)


@click.group()
def main():
    """Real Spark applications, and what hmtop makes of them."""


@main.command()
@_NAMES
@_FOLDER
def record(names, folder):
    """Runs the batches that are not yet in the folder, and derives the scorecard's recordings from all."""
    for batch in (batch for batch in BATCHES if batch.name in names or not names):
        raw = folder / batch.half / batch.name
        if not raw.exists():
            run(batch, raw)
        for name, events, truths in recordings(batch, raw):
            store.save(store.RECORDINGS / "spark" / batch.half, name, events, truths)


@main.command()
@_NAMES
@_FOLDER
def advice(names, folder):
    """Runs applications again with the advice for their recordings."""
    reruns.prove(names, folder / "advice", run)


@main.command("peaks")
def peak_rule():
    """What `peak heap above 95%` would have flagged."""
    peaks.report(store.RECORDINGS / "spark")


@main.command("event-log")
@click.option("--mib", default=1024)
def event_log(mib):
    """`hmtop check` on a large event log, beside json.loads over its lines."""
    event_log_speed.measure(mib)


main()
