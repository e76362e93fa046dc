"""hmtop ps"""

from typing import Any

import click
import msgspec

from hmtop.cli.commands.live import open_node
from hmtop.cli.flags.options import (
    assumptions_from,
    json_option,
    login_options,
    sampling_options,
    spark_option,
    verdict_options,
)
from hmtop.cli.help import SectionedCommand
from hmtop.monitor.monitor import Monitor
from hmtop.report.processes import ps_record, ps_text
from hmtop.text import warn

_TIMEOUT = 20.0


@click.command(
    "ps",
    cls=SectionedCommand,
    epilog="Example: hmtop ps --json | jq '.tasks[] | select(.verdict == \"over\")'",
)
@spark_option
@sampling_options
@login_options
@verdict_options
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Print one sample of every executor, driver and task. Exits 0 whatever the verdicts.

    One sample shows no trend, so a leak may be only `suspect` here. `record` and `check` see more.
    """
    monitor = Monitor(assumptions_from(options))
    with open_node(options) as node:
        monitor.feed_all(node.first_reading(_TIMEOUT))
    snapshot = monitor.snapshot()
    tasks = [task for task in snapshot.tasks if task.state != "ended"]
    tasks.sort(key=lambda task: (not task.alerts, -task.risk))
    warnings = [
        f"{task.pid}: {problem.reason}. {problem.remedy}."
        for task in tasks
        for problem in task.problems
        if problem.reason not in task.reason
    ]
    for warning in (*snapshot.notices, *warnings):
        warn(warning)
    if as_json:
        click.echo(msgspec.json.encode({"tasks": [ps_record(task) for task in tasks]}))
    elif tasks:
        click.echo(ps_text(tasks))
    else:
        click.echo(
            "No job is running here. Try `hmtop ps --spark URL`, `hmtop ps --all` or `hmtop demo`.", err=True
        )
