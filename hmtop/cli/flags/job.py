"""The flags by which `predict`, `advise` and `fit` are told of a job."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

import click

from hmtop.cli.flags.options import LOCATION, SIZE, F, group, model_options, settings_option, yarn_options
from hmtop.cli.flags.services import named_cluster
from hmtop.cli.flags.stated import read_stated
from hmtop.cli.help import MAPREDUCE, option_in
from hmtop.engines import registry
from hmtop.engines.advisor import Flag, Request
from hmtop.engines.engine import Engine
from hmtop.errors import HmtopError
from hmtop.events.jvm import Collector


def _ratio(low: float = 0, high: float = 1e6) -> Callable[[str], float]:
    def ratio(text: str) -> float:
        try:
            value = float(re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text))
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise click.BadParameter(f"{text!r} is not a number from {low:g} to {high:,.0f}.")
        return value

    return ratio


def _collector(text: str) -> str:
    """`g1`, and also the ways that the JVM spells it."""
    bare = text.lower().removeprefix("-xx:+").removeprefix("use").removesuffix("gc")
    name = {"z": "zgc", "concmarksweep": "cms", "parallelold": "parallel"}.get(bare, bare)
    if name not in get_args(Collector):
        raise click.BadParameter(f"{text!r} is not one of {', '.join(get_args(Collector))}.")
    return name


def _option(flag: Flag, section: str) -> Callable[[Any], Any]:
    counted = click.IntRange(int(flag.low), int(flag.high))
    kind = {"size": SIZE, "count": counted, "ratio": _ratio(flag.low, flag.high)}.get(flag.type, LOCATION)
    metavar = {"file": "FILE", "files": "FILE", "count": "N"}.get(flag.type)
    return option_in(section)(
        f"--{flag.name}", type=kind, multiple=flag.type == "files", metavar=metavar, help=flag.help
    )


def engine_flags(command: str) -> dict[Flag, Engine]:
    """The flags that engines add to a command, each with the engine that adds it."""
    named = {f.name: (f, each) for each in registry.ENGINES for f in each.flags() if command in f.commands}
    return dict(named.values())


def engine_options(command: str) -> Callable[[F], F]:
    return group(
        *(
            _option(flag, MAPREDUCE if engine is registry.DEFAULT else engine.name.title())
            for flag, engine in engine_flags(command).items()
        )
    )


job_options = group(
    click.option(
        "--engine",
        type=click.Choice(list(registry.NAMED), case_sensitive=False),
        help="Default: as the input shows, or else mapreduce.",
    ),
    click.option(
        "--job",
        metavar="JOB",
        help="The job to pick out of the input, by ID or name, or an ID to ask YARN about.",
    ),
    settings_option(
        "--gc", type=_collector, metavar="NAME", help=f"The collector: {', '.join(get_args(Collector))}."
    ),
    settings_option("--java", type=click.IntRange(6, 99), metavar="N", help="The job's Java release."),
    settings_option("--host-memory", type=SIZE, help="A node's memory, which sets the default -Xms (16g)."),
    model_options,
    yarn_options,
)


def read_request(options: Mapping[str, Any]) -> Request:
    assumptions, configuration, defined = read_stated(options)
    engine, names = registry.NAMED.get(options.get("engine", "")), configuration.names()
    if (
        engine
        and names
        and not (engine.settings(configuration) or any(engine.name[:6] in name for name in names))
    ):
        cause = f"no setting of {engine.name.title()} was found in it"
        raise HmtopError(options["confs"][0], cause, "Give the job's own settings, or another --engine")
    return Request(options, assumptions, configuration, defined, partial(named_cluster, options))


def chosen_engine(request: Request) -> Engine:
    claiming = (engine for engine in registry.ENGINES if engine.claims(request.configuration))
    return registry.NAMED.get(request.options["engine"]) or next(claiming, registry.DEFAULT)
