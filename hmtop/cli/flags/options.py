"""Flags that several commands share. A command takes them as `**options` and calls the `*_from` functions."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hmtop.cli.help import GENERAL, MAPREDUCE, option_in
from hmtop.sizes import parse_size
from hmtop.text import MIB

if TYPE_CHECKING:
    from hmtop.model.assumptions import Assumptions
    from hmtop.sources.watch import Watch

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)


class LocationType(click.ParamType[Any]):
    """Click converts arguments after options, so a history server's address learns of --job."""

    name = "location"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from hmtop.inputs.location import Location

        given = ctx.params if ctx else {}
        return Location(value, given.get("job"), given.get("ca_cert")) if isinstance(value, str) else value

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        return PATH.shell_complete(ctx, param, incomplete)


LOCATION = LocationType()


class Quantity(click.ParamType[Any]):
    """A positive number with an optional unit, such as 512m or 1.5h."""

    def __init__(self, name: str, parse: Callable[[str], float | None], example: str) -> None:
        self.name, self._parse, self._example = name, parse, example

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        amount = None if re.search(r",\d{3}", value) else self._parse(value)  # 1,024 is ambiguous
        if not amount:
            self.fail(f"{value!r} is not a positive {self.name}. Write it like {self._example}.", param, ctx)
        return amount


def _seconds(text: str) -> float | None:
    units = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
    match = re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+|\d+,\d\d?) ?(ms|s|min|m|h|d|)", text.strip().lower())
    return float(match[1].replace(",", ".")) * units[match[2]] if match else None


SIZE = Quantity("size", parse_size, "512m or 1.5g")
DURATION = Quantity("duration", _seconds, "30, 0.5s, 10m or 12h")


def group(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


general_option = option_in(GENERAL)
watch_option = option_in("Watching")
settings_option = option_in("Settings")
cluster_option = option_in("Cluster")
mapreduce_option = option_in(MAPREDUCE)

hadoop_option = mapreduce_option(
    "--hadoop", type=click.IntRange(1, 3), metavar="1|2|3", help="Hadoop's major version."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
server_job_option = click.option("--job", metavar="TEXT", help="On a history server: an ID or a name.")

sampling_options = group(
    watch_option(
        "--pid",
        "pids",
        type=click.IntRange(1, 2**31 - 1),
        multiple=True,
        metavar="PID",
        help="Watch only this JVM, whatever it runs. Repeatable.",
    ),
    watch_option("--all", "everything", is_flag=True, help="Show every JVM, whatever it runs."),
    watch_option("--interval", type=DURATION, default=1.0, metavar="S", help="Seconds between samples (1)."),
    watch_option(
        "--source",
        type=click.Choice(["auto", "perf", "jstat", "jmx"], case_sensitive=False),
        default="auto",
        metavar="NAME",
        help="How to read heaps: auto, perf, jstat or jmx. auto is perf, which is passive; jmx attaches.",
    ),
    watch_option("--jmx", multiple=True, metavar="HOST:PORT", help="Connect to a JMX agent. Repeatable."),
    watch_option("--jmx-credentials", metavar="FILE", help="A file with the agent's user and password."),
)

model_options = group(
    settings_option(
        "--conf",
        "confs",
        type=LOCATION,
        multiple=True,
        metavar="FILE",
        help="Settings: properties, a submit script, XML, SET lines, JSON or YAML. Repeatable.",
    ),
    settings_option(
        "-D", "defines", multiple=True, metavar="KEY=VALUE", help="Override a setting. Repeatable."
    ),
    hadoop_option,
    settings_option(
        "--profile", type=LOCATION, metavar="FILE", help="A profile from `hmtop fit`, or a folder of them."
    ),
    mapreduce_option(
        "--model",
        type=click.Choice(["corrected", "paper"], case_sensitive=False),
        default="corrected",
        help="paper gives the published formulas, uncorrected.",
    ),
)

tolerance_options = group(
    settings_option(
        "--tolerance",
        type=click.FloatRange(0, 1000),
        default=10.0,
        metavar="PERCENT",
        help="How far past the prediction is still ok (10).",
    ),
    settings_option("--min-tolerance", type=SIZE, default=16 * MIB, help="The least tolerance (16m)."),
)

verdict_options = group(model_options, tolerance_options)

spark_option = watch_option(
    "--spark",
    metavar="URL",
    help="Watch the Spark application with this UI, and not this node. See `plugin`.",
)

login_options = group(
    cluster_option("--ca-cert", type=PATH, metavar="FILE", help="The CA to trust for HTTPS."),
    cluster_option("--kerberos", is_flag=True, help="Authenticate with your Kerberos ticket."),
)

yarn_options = group(
    cluster_option(
        "--yarn",
        metavar="URL",
        help="YARN's ResourceManager, or `off`. Default: from HADOOP_CONF_DIR.",
    ),
    mapreduce_option("--history-server", metavar="URL", help="The job history server's web address."),
    login_options,
)

cluster_options = group(
    cluster_option(
        "--prometheus", metavar="URL", help="Show all nodes, from the Prometheus that scrapes them."
    ),
    cluster_option("--from", "start", metavar="TIME", help="With --prometheus: replay from this time."),
    cluster_option("--to", "end", metavar="TIME", help="With --prometheus: replay up to this time."),
)


def watch_from(options: dict[str, Any]) -> Watch:
    from hmtop.sources.watch import Watch

    return Watch(**{name: options[name] for name in Watch.__struct_fields__})


def assumptions_from(options: dict[str, Any]) -> Assumptions:
    from hmtop.cli.flags.stated import read_assumptions

    return read_assumptions(options)
