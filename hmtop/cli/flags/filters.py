"""The flags that pick tasks out of recordings."""

from typing import Any

import click

from hmtop.cli.flags.options import group, mapreduce_option
from hmtop.cli.flags.times import parse_time
from hmtop.cli.help import option_in
from hmtop.feeds.selection import Selection

_filter_option = option_in("Filters")

selection_options = group(
    _filter_option("--job", metavar="TEXT", help="Only jobs whose ID or name holds this."),
    mapreduce_option(
        "--attempt", metavar="TEXT", help="Only attempts whose ID holds this, such as m_000003."
    ),
    _filter_option("--executor", metavar="ID", help="Only this Spark executor, or `driver`."),
    _filter_option("--since", metavar="TIME", help="Only what ran since then: 12h, 03:10 or a date."),
    _filter_option("--flagged", is_flag=True, help="Only what has an alert."),
)
zone_option = click.option(
    "--tz", "zone", metavar="ZONE", help="The zone of a text log's times, such as +08:00. Default: inferred."
)


def selection_from(options: dict[str, Any]) -> Selection:
    since = options["since"]
    return Selection(
        job=options["job"],
        attempt=options["attempt"],
        executor=options["executor"],
        since=None if since is None else parse_time(since, "--since"),
        flagged=options["flagged"],
    )
