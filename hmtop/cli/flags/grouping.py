"""The flag that overrides how runs are grouped into jobs."""

import re

import click


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise click.BadParameter(f"{text!r} is not a regular expression: {error}.") from error


group_option = click.option(
    "--group",
    "patterns",
    type=_pattern,
    multiple=True,
    metavar="REGEX",
    help="Runs whose names match are of the job that its groups, or the match, name. Repeatable.",
)
