"""--conf, -D, --hadoop, --profile and the tolerances, read into what the model takes."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from hmtop.diagnosis.validity import doubts
from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.formats import jobxml
from hmtop.formats.profile_file import read_profiles
from hmtop.formats.settings import load_settings
from hmtop.model.assumptions import Assumptions
from hmtop.redaction import SPARK_REGEX, honour
from hmtop.text import warn


def read_assumptions(options: Mapping[str, Any]) -> Assumptions:
    """For commands that have no findings of their own: a doubtful -D gets a warning."""
    assumptions, _, defined = read_stated(options)
    found = (risk for engine in registry.ENGINES if defined for risk in doubts(engine.keys, defined, defined))
    for message in dict.fromkeys(risk.message for risk in found):
        warn(f"-D: {message}")
    return assumptions


def read_stated(options: Mapping[str, Any]) -> tuple[Assumptions, jobxml.Configuration, dict[str, str]]:
    """With all that --conf and -D say, and -D alone."""
    configuration = load_settings(
        options.get("confs", ()), [engine.parse_conf for engine in registry.ENGINES]
    )
    defined, default = parse_defines(options.get("defines", ())), Assumptions()
    for name, value in defined.items():
        configuration.set(name, value)
    honour(configuration.everything().get(SPARK_REGEX))
    assumptions = Assumptions(
        properties={k: v for engine in registry.ENGINES for k, v in engine.settings(configuration).items()},
        hadoop=options.get("hadoop"),
        profiles=read_profiles(options["profile"]) if options.get("profile") else (),
        model=options.get("model", default.model),
        tolerance=options["tolerance"] / 100 if "tolerance" in options else default.tolerance,
        tolerance_floor=options.get("min_tolerance", default.tolerance_floor),
        given=configuration.everything(),
    )
    for name, value in assumptions.properties.items():
        if name in configuration.origins and name not in defined and re.search(r"\$[\w{(]|\{\{", value):
            cause = f"{name} is {value[:40]!r}, whose value only its caller knows"
            raise HmtopError(configuration.origins[name], cause, f"Add -D {name}=VALUE")
    return assumptions, configuration, defined


def parse_defines(defines: Iterable[str]) -> dict[str, str]:
    defined: dict[str, str] = {}
    for define in defines:
        name, equals, value = (part.strip() for part in define.partition("="))
        if not (name and equals):
            hadoops = name.startswith(("mapred", "io.", "tez.", "hive.", "pig.", "yarn."))
            example = "mapreduce.task.io.sort.mb=200" if hadoops else "spark.executor.memory=4g"
            raise HmtopError(f"-D {name[:80]}", "not KEY=VALUE", f"Write it like -D {example}")
        registry.owner_of(name).keys.require_readable(name, value)
        defined.pop(name, None)  # between two names of one key, the order decides
        defined[name] = value
    return defined
