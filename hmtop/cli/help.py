"""The layout of --help: a command's options stand in named sections."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click
from click.types import OptionHelpExtra

GENERAL, MAPREDUCE = "Options", "MapReduce"


class SectionOption(click.Option):
    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> OptionHelpExtra:
        """A range such as [1<=x<=2147483647] is noise until it is broken, and the error states it."""
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


def option_in(section: str) -> Callable[..., Callable[[Any], Any]]:
    """`click.option`, for the options of one section."""
    return partial(click.option, cls=SectionOption, section=section)


def sections(command: click.Command, ctx: click.Context) -> dict[str, list[click.Option]]:
    """A command's own options come first, and those that a Spark user can skip come last."""
    found: dict[str, list[click.Option]] = {}
    for option in command.get_params(ctx):
        if isinstance(option, click.Option):
            found.setdefault(getattr(option, "section", GENERAL), []).append(option)
    return dict(sorted(found.items(), key=lambda item: (item[0] != GENERAL, item[0] == MAPREDUCE)))


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in sections(self, ctx).items():
            with formatter.section(title):
                formatter.write_dl([row for option in options if (row := option.get_help_record(ctx))])
