"""hmtop replay"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hmtop.cli.flags.filters import selection_from, selection_options, zone_option
from hmtop.cli.flags.options import LOCATION, assumptions_from, verdict_options
from hmtop.cli.help import SectionedCommand
from hmtop.feeds.replay import ReplayFeed
from hmtop.inputs.location import Location
from hmtop.model.assumptions import Assumptions
from hmtop.text import warn


@click.command(
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop replay spark-events/application_1700000000000_0042
  hmtop replay run.jsonl.gz -D spark.memory.fraction=0.4
  hmtop replay /var/lib/hmtop --since 12h --flagged
  ssh node17 hmtop record -o - | hmtop replay -""",
)
@click.argument("traces", nargs=-1, required=True, type=LOCATION, metavar="LOCATION...")
@click.option("--play", "from_start", is_flag=True, help="Play from the start instead of opening at the end.")
@selection_options
@zone_option
@verdict_options
def command(traces: tuple[Location, ...], from_start: bool, **options: Any) -> None:
    """Show finished runs on the screen, with a timeline. Several merge by time.

    LOCATION is an event log, a recording, a folder of them, a container's logs, or - for standard input.
    """
    assumptions = assumptions_from(options)
    # This waits for a pipe's first line, which leaves the terminal to ssh for as long as it needs it.
    feed = ReplayFeed(traces, assumptions, selection_from(options), options["zone"])
    if any(location.is_stdin for location in traces):
        _take_keyboard()
    _show(feed, assumptions, from_start)


def play(paths: Sequence[Path], assumptions: Assumptions, label: str | None = None) -> None:
    """Plays recordings from their start."""
    _show(ReplayFeed(paths, assumptions, label=label), assumptions, from_start=True)


def _show(feed: ReplayFeed, assumptions: Assumptions, from_start: bool) -> None:
    from hmtop.ui.app import run_app  # before loading starts, or each would slow the other

    with feed:
        run_app(feed, None, assumptions, play=from_start)
    for warning in feed.warnings():
        warn(warning)


def _take_keyboard() -> None:
    """Puts the terminal in the pipe's place. If there is none, the screen says so."""
    try:
        terminal = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return
    os.dup2(terminal, 0)
    os.close(terminal)
