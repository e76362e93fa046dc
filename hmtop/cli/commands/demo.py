"""hmtop demo"""

import time
from collections.abc import Callable
from pathlib import Path

import click

from hmtop.model.assumptions import Assumptions

RECORDING = Path(__file__).parents[2] / "demo" / "recording.jsonl.gz"
SPARK_RECORDING = RECORDING.parent / "spark" / RECORDING.name
_KEEP_LOGS = {"yarn.nodemanager.log.retain-seconds": "600"}


@click.command(epilog="Example: hmtop demo --engine spark --replay")
@click.option("--replay", is_flag=True, help="Play a recording of the demo instead. Needs no Java.")
@click.option(
    "--engine",
    type=click.Choice(["mapreduce", "spark"], case_sensitive=False),
    default="mapreduce",
    help="Whose jobs to show (mapreduce).",
)
@click.option("--plugin", is_flag=True, help="Watch Spark through hmtop's plugin, as from another machine.")
def command(replay: bool, engine: str, plugin: bool) -> None:
    """Start real Spark or Hadoop jobs on a one-node cluster, and watch them.

    One job leaks, and turns `over`. The cluster listens on loopback only, and ends with hmtop. It needs
    a JDK and Maven, which fetches Spark or Hadoop on the first run.
    """
    from hmtop.demo.build import missing_tools
    from hmtop.ui.terminal import require_terminal

    require_terminal()
    engine = "spark" if plugin else engine
    recording = SPARK_RECORDING if engine == "spark" else RECORDING
    if replay:
        _play(recording, "recorded demo")
    elif missing := " and ".join(missing_tools()):
        click.echo(f"hmtop: the live demo needs {missing}, so this plays a recording of it.", err=True)
        _play(recording, f"recorded demo (live needs {missing})")
    elif engine == "spark":
        _run_spark(plugin)
    else:
        _run_live()


def _play(recording: Path, label: str) -> None:
    from hmtop.cli.commands.replay import play

    play([recording], Assumptions(), label)


def _timed_steps() -> Callable[[str], None]:
    started = time.monotonic()
    return lambda step: click.echo(f"{time.monotonic() - started:4.0f} s  {step}", err=True)


def _run_spark(through_plugin: bool) -> None:
    from hmtop.demo.spark.application import running_application
    from hmtop.engines import registry
    from hmtop.feeds.live import LiveFeed
    from hmtop.sources.watch import Watch
    from hmtop.system.yarn.client import Client
    from hmtop.ui.app import run_app

    with running_application(_timed_steps()) as address:
        remote = registry.named("spark").remote(address, Client(), True, False) if through_plugin else None
        with LiveFeed(Watch(), Assumptions(), remote=remote) as feed:
            if not remote:
                feed.announce(f"hmtop's plugin shows it with no access to the node: hmtop --spark {address}")
            run_app(feed, feed)


def _run_live() -> None:
    from hmtop.cli.flags.services import yarn_source
    from hmtop.demo.cluster import running_cluster
    from hmtop.demo.leak_search import naming_holders
    from hmtop.demo.show import running_jobs
    from hmtop.feeds.live import LiveFeed
    from hmtop.sources.watch import Watch
    from hmtop.ui.app import run_app

    progress = _timed_steps()
    with running_cluster(progress, site=_KEEP_LOGS) as cluster, running_jobs(cluster, progress):
        yarn = yarn_source({"yarn": cluster.resource_manager, "history_server": cluster.history_server})
        with LiveFeed(Watch(), Assumptions(), yarn) as feed, naming_holders(cluster, feed):
            run_app(feed, feed)
