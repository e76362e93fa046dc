"""The flags that pick tasks out of recordings."""

from typing import Any

import click

from hmtop.cli.flags.options import group
from hmtop.cli.flags.times import parse_time
from hmtop.feeds.selection import Selection

selection_options = group(
    click.option("--job", metavar="TEXT", help="Only jobs whose ID or name holds this."),
    click.option("--attempt", metavar="TEXT", help="Only attempts whose ID holds this, such as m_000003."),
    click.option("--since", metavar="TIME", help="Only tasks that ran since then: 12h, 03:10 or a date."),
    click.option("--flagged", is_flag=True, help="Only tasks with an alert."),
)
zone_option = click.option(
    "--tz", "zone", metavar="ZONE", help="For task logs: their zone, such as +08:00. Default: inferred."
)


def selection_from(options: dict[str, Any]) -> Selection:
    since = options["since"]
    return Selection(
        job=options["job"],
        attempt=options["attempt"],
        since=None if since is None else parse_time(since, "--since"),
        flagged=options["flagged"],
    )
