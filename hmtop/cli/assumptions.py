"""--conf, -D, --hadoop, --profile and the tolerances, read into what the model takes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hmtop.errors import HmtopError
from hmtop.formats import jobxml
from hmtop.formats.files import read_bytes
from hmtop.formats.jobxml import JobConf
from hmtop.model.inputs import Assumptions


def read_assumptions(options: dict[str, Any]) -> Assumptions:
    default = Assumptions()
    return Assumptions(
        properties=read_settings(options.get("confs", ()), options.get("defines", ())).settings,
        hadoop=options.get("hadoop"),
        model=options.get("model", default.model),
        tolerance=options["tolerance"] / 100 if "tolerance" in options else default.tolerance,
        tolerance_floor=options.get("min_tolerance", default.tolerance_floor),
    )


def read_settings(confs: Sequence[Path], defines: Sequence[str]) -> JobConf:
    configuration = jobxml.Configuration()
    for path in confs:
        configuration.load(read_bytes(path, jobxml.MAX_BYTES), str(path))
    for define in defines:
        name, equals, value = define.partition("=")
        if not equals:
            raise HmtopError("-D", "no value is given", "Write it like -D mapreduce.task.io.sort.mb=200")
        configuration.set(name.strip(), value)
    return configuration.job_conf()
