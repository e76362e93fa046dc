"""hmtop ps"""

from typing import Any

import click
import msgspec

from hmtop.cli.options import assumptions_from, json_option, sampling_options, verdict_options, watch_from
from hmtop.monitor.evidence import live_range
from hmtop.monitor.monitor import Monitor
from hmtop.monitor.snapshot import TaskView
from hmtop.monitor.words import PHASES
from hmtop.sources.node import Node
from hmtop.text import printable, size, table

_TIMEOUT = 20.0
_JSON_KEYS = (
    *("pid", "attempt", "kind", "phase", "source", "new_used", "old_used", "rss", "live_low", "live_high"),
    *("predicted_resident", "predicted_peak", "verdict", "reason"),
    *("name", "job_id", "job_name", "user", "collector", "max_heap", "container"),
)
_NUMBERS = ("PID", "NEW", "OLD", "LIVE", "RESIDENT", "RSS/LIMIT")


@click.command("ps", epilog="Example: hmtop ps --json | jq '.tasks[] | select(.verdict == \"over\")'")
@sampling_options
@verdict_options
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Print one sample of every task. Exits 0 whatever the verdicts.

    One sample shows no trend, so a leak may be only `suspect` here. `record` and `check` see more.
    """
    monitor = Monitor(assumptions_from(options))
    with Node(watch_from(options)) as node:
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
        click.echo(f"hmtop: {printable(warning)}", err=True)
    if as_json:
        click.echo(msgspec.json.encode({"tasks": [_record(task) for task in tasks]}))
    elif tasks:
        header = ("PID", "TASK", "JOB", "PHASE", "NEW", "OLD", "LIVE", "RESIDENT", "RSS/LIMIT", "VERDICT")
        click.echo(table(header, [_row(task) for task in tasks], _NUMBERS))
        for task in tasks:
            if task.verdict != "ok" and (task.kind or task.live_high is None):
                click.echo(printable(f"{task.pid}: {task.reason}"))
    else:
        click.echo("No Hadoop task is running here. Try `hmtop ps --all` or `hmtop demo`.", err=True)


def _record(task: TaskView) -> dict[str, object]:
    return {key: getattr(task, key) for key in _JSON_KEYS} | {"alerts": [alert.code for alert in task.alerts]}


def _row(task: TaskView) -> list[str]:
    return [
        str(task.pid or "-"),
        task.name,
        task.job_name[:24] or "-",
        PHASES[task.phase] if task.phase else "-",
        size(task.new_used),
        size(task.old_used),
        "-"
        if task.live_high is None
        else live_range(task.live_low or 0, task.live_high).replace(" to ", "-"),
        size(task.predicted_resident),
        size(task.rss) + (f"/{size(task.container)}" if task.container else ""),
        task.verdict,
    ]
