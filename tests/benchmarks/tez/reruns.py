"""Failed cases, run again with the SET lines that `hmtop advise` gives for their logs."""

import re
import subprocess
from dataclasses import replace

from tests.benchmarks.tez.recorder import record_all
from tests.commands import HMTOP


def rerun(cases, raw):
    record_all([_advised(case, next(raw.glob(f"*/{case.name}/logs"))) for case in cases], raw / "cured", 3400)


def _advised(case, logs):
    lines = subprocess.run(
        [*HMTOP, "advise", "--flags", logs], capture_output=True, text=True, check=True
    ).stdout
    print(f"{case.name}: {' '.join(lines.split())}", flush=True)
    return replace(case, settings=case.settings | dict(re.findall(r"^SET (.+?)=(.*);$", lines, re.M)))
