"""--conf, -D, --hadoop, --profile and the tolerances, read into what the model takes."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from hmtop.errors import HmtopError
from hmtop.formats import jobxml
from hmtop.formats.profile import read_profiles
from hmtop.model import keys, validity
from hmtop.model.inputs import Assumptions
from hmtop.text import printable


def read_assumptions(options: Mapping[str, Any]) -> Assumptions:
    """For commands that have no findings of their own: a doubtful -D gets a warning."""
    assumptions, _ = read_stated(options)
    defined = parse_defines(options.get("defines", ()))
    hadoop = assumptions.hadoop or 3
    for finding in (
        *validity.name_findings((), defined, hadoop),
        *validity.value_findings(keys.allowed(defined), hadoop),
    ):
        if finding.code != "no-effect" or assumptions.hadoop:
            click.echo(f"hmtop: -D: {printable(finding.message)}", err=True)
    return assumptions


def read_stated(options: Mapping[str, Any]) -> tuple[Assumptions, jobxml.JobConf]:
    """With what the --conf files say of the job, and the names that they hold."""
    configuration = jobxml.load_files(options.get("confs", ()))
    for name, value in parse_defines(options.get("defines", ())).items():
        configuration.set(name, value)
    conf, default = configuration.job_conf(), Assumptions()
    assumptions = Assumptions(
        properties=conf.settings,
        hadoop=options.get("hadoop"),
        profiles=read_profiles(options["profile"]) if options.get("profile") else (),
        model=options.get("model", default.model),
        tolerance=options["tolerance"] / 100 if "tolerance" in options else default.tolerance,
        tolerance_floor=options.get("min_tolerance", default.tolerance_floor),
    )
    return assumptions, conf


def parse_defines(defines: Iterable[str]) -> dict[str, str]:
    defined: dict[str, str] = {}
    for define in defines:
        name, equals, value = (part.strip() for part in define.partition("="))
        if not (name and equals):
            raise HmtopError(
                f"-D {name[:80]}", "not KEY=VALUE", "Write it like -D mapreduce.task.io.sort.mb=200"
            )
        validity.require_readable(name, value)
        defined.pop(name, None)  # between two names of one key, the order decides
        defined[name] = value
    return defined
