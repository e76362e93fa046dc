"""python -m tests.benchmarks.spark"""

import sys
from pathlib import Path

import click

from hmtop import paths
from tests.benchmarks.scorecard import store
from tests.benchmarks.spark import event_log_speed, peaks, reruns
from tests.benchmarks.spark.plan import BATCHES

_FOLDER = click.option("--folder", type=click.Path(path_type=Path), default=paths.cache() / "spark" / "runs")
_NAMES = click.argument("names", nargs=-1)


@click.group()
def main():
    """Real Spark applications, and what hmtop makes of them."""


@main.command()
@_NAMES
@_FOLDER
def record(names, folder):
    """Runs the batches that are not yet in the folder, and derives the scorecard's recordings from all."""
    from tests.benchmarks.spark.capture import capture
    from tests.benchmarks.spark.derive import recordings

    for batch in (batch for batch in BATCHES if batch.name in names or not names):
        raw = folder / batch.half / batch.name
        if not raw.exists():
            capture(batch, raw)
        for name, events, truths in recordings(batch, raw):
            store.save(store.RECORDINGS / "spark" / batch.half, name, events, truths)


@main.command()
@_NAMES
@_FOLDER
def advice(names, folder):
    """Runs applications again with their advice. Exits 1 if one is not cured, or a healthy one is killed.

    Runs in the folder are skipped. `hmtop record` sees every task of a node, so let it have no others.
    """
    if not set(names) <= set(reruns.NAMES):
        raise click.BadParameter(f"choose from {', '.join(reruns.NAMES)}", param_hint="NAMES")
    sys.exit(not reruns.prove(names or reruns.NAMES, folder.resolve() / "advice"))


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
