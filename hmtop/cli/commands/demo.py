"""hmtop demo"""

import time
from pathlib import Path

import click

from hmtop.model.assumptions import Assumptions

RECORDING = Path(__file__).parents[2] / "demo" / "recording.jsonl.gz"
_KEEP_LOGS = {"yarn.nodemanager.log.retain-seconds": "600"}


@click.command(epilog="Example: hmtop demo --replay")
@click.option("--replay", is_flag=True, help="Play a recording of the demo instead. Needs no Java.")
def command(replay: bool) -> None:
    """Start real Hadoop jobs on a one-node YARN cluster, and watch them.

    One mapper leaks, and turns `over`. The cluster listens on loopback only, and ends with hmtop. It needs
    a JDK and Maven, which fetches Hadoop on the first run.
    """
    from hmtop.demo.build import missing_tools
    from hmtop.ui.terminal import require_terminal

    require_terminal()
    if replay:
        _play("recorded demo")
    elif missing := " and ".join(missing_tools()):
        click.echo(f"hmtop: the live demo needs {missing}, so this plays a recording of it.", err=True)
        _play(f"recorded demo (live needs {missing})")
    else:
        _run_live()


def _play(label: str) -> None:
    from hmtop.cli.commands.replay import play

    play([RECORDING], Assumptions(), label)


def _run_live() -> None:
    from hmtop.cli.flags.services import yarn_source
    from hmtop.demo.cluster import running_cluster
    from hmtop.demo.show import running_jobs
    from hmtop.feeds.live import LiveFeed
    from hmtop.sources.watch import Watch
    from hmtop.ui.app import run_app

    started = time.monotonic()

    def progress(step: str) -> None:
        click.echo(f"{time.monotonic() - started:4.0f} s  {step}", err=True)

    with running_cluster(progress, site=_KEEP_LOGS) as cluster, running_jobs(cluster, progress):
        yarn = yarn_source({"yarn": cluster.resource_manager, "history_server": cluster.history_server})
        with LiveFeed(Watch(), Assumptions(), yarn) as feed:
            run_app(feed, feed)
