"""What `hmtop check` says of each job's event log, against the right answers."""

import ast
import json
import re
import subprocess

from hmtop.engines.spark.eventlog.files import find_logs
from hmtop.inputs.lines import blocks_of
from hmtop.inputs.location import files_in
from tests.benchmarks.code.running import PROGRAM, run
from tests.benchmarks.corpus.advice import HMTOP
from tests.benchmarks.spark.submit import event_log


def checked(log):
    """The flagged tasks, the gravest first, and the flags that `advise` would print."""
    answer = json.loads(subprocess.run([*HMTOP, "check", "--json", log], capture_output=True).stdout)
    flagged = [task for task in answer["tasks"] if task["flagged"]]
    flagged.sort(key=lambda task: task["ending"] not in ("out-of-memory", "killed"))
    return flagged, {each["key"]: each["value"] for each in answer["changes"] if each["value"]}


def without_plugin(folder):

    (log,) = find_logs(files_in([event_log(folder)]))
    lines = b"".join(block for file in log.files for block in blocks_of(file)).splitlines(True)
    (plain := folder / "plain").write_bytes(
        b"".join(line for line in lines if b"hmtop.plugin.Obs" not in line)
    )
    return plain


def _lines_of(function, program):
    tree = ast.parse(program)
    (found,) = (node for node in tree.body if getattr(node, "name", "") == function)
    return range(found.lineno, found.end_lineno + 1)


def names_the_culprit(job, flagged, program):
    code = (flagged and flagged[0]["code"]) or {}
    lines = program.splitlines()
    calls = [
        f"jobs.py:{number}" for number in _lines_of(job.name, program) if lines[number - 1].endswith("# call")
    ]
    if calls and code.get("call_site") not in calls:
        return False
    if not job.python:
        return bool(re.search(job.culprit, code.get("operator_detail") or code.get("operator") or ""))
    site = re.search(rf"{job.culprit}\b.*jobs\.py:(\d+)", code.get("python") or "")
    return bool(site and int(site[1]) in _lines_of(job.culprit, program))


def first_advice(job, flagged, flags):
    """As the form of the job to run and its changed settings. None where it cannot be followed."""
    if flagged and flagged[0]["example"]:
        first = flagged[0]["next_step"].partition("To buy time")[0]
        return ("rewritten", {}) if job.rewrite and re.search(job.rewrite, first) else None
    return ("faulty", flags) if flags else None


def score(job, folder):
    died = run(job, "faulty", folder / "faulty") != 0
    flagged, flags = checked(event_log(folder / "faulty"))
    program = (folder / "faulty" / PROGRAM.name).read_text()
    plain, _ = checked(without_plugin(folder / "faulty"))
    twin_ran = run(job, "twin", folder / "twin") == 0
    blamed = any(checked(log)[0] for log in (event_log(folder / "twin"), without_plugin(folder / "twin")))
    advice, cured = first_advice(job, flagged, flags), False
    if advice:
        name = "-".join([advice[0], *(f"{key}={value}" for key, value in sorted(advice[1].items()))])
        cured = run(job, advice[0], folder / name[:200], advice[1]) == 0
    return {
        "job": job.name,
        "as planned": died and twin_ran,
        "cause": flagged[0]["cause"] if flagged else "-",
        "named": names_the_culprit(job, flagged, program),
        "named with no plugin": names_the_culprit(job, plain, program),
        "twin blamed": blamed,
        "advice": "-" if not advice else " ".join(f"{k}={v}" for k, v in advice[1].items()) or "in the code",
        "cured": cured,
    }
