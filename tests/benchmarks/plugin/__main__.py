"""python -m tests.benchmarks.plugin"""

from pathlib import Path

import click

from hmtop import paths
from hmtop.sources.plugin_jar import CLASS, plugin_jar
from tests.benchmarks.plugin import agreement, cost, python_cost
from tests.benchmarks.plugin.plan import BATCHES
from tests.benchmarks.spark.capture import capture


@click.group()
def main():
    """hmtop's plugin on real Spark."""


@main.command()
@click.argument("names", nargs=-1)
@click.option("--half", type=click.Choice(["tuning", "held-out", "fresh"]), default="held-out")
@click.option("--folder", type=click.Path(path_type=Path), default=paths.cache() / "spark" / "plugin-runs")
def verdicts(names, half, folder):
    """Runs the batches that are not yet in the folder, and compares the log with the recording."""
    chosen = [batch for batch in BATCHES if batch.half == half and (batch.name in names or not names)]
    for batch in chosen:
        if not (folder / half / batch.name).exists():
            added = {"spark.jars": plugin_jar(), "spark.plugins": CLASS, "spark.eventLog.compress": "false"}
            capture(batch._replace(settings=batch.settings | added), folder / half / batch.name, probed=False)
    agreement.report(chosen, folder)


@main.command("cost")
@click.option("--rounds", default=1)
@click.option("--tasks", default=200)
def job_cost(rounds, tasks):
    """A busy job, in turns with and without the plugin."""
    cost.job(rounds, tasks)


@main.command("python-cost")
@click.option("--rounds", default=3)
def udf_cost(rounds):
    """UDF jobs, in turns with and without the plugin."""
    python_cost.report(rounds)


@main.command()
@click.argument("lines", nargs=-1, type=click.Choice(["3.5", "4"]))
@click.option("--executors", default=2000)
@click.option("--seconds", default=80)
def driver(lines, executors, seconds):
    """The driver under many simulated executors."""
    cost.driver(lines or ("3.5", "4"), executors, seconds)


main()
