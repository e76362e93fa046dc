"""`advise --job NAME`, over all the runs of that job."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from hmtop.errors import UnreachableError
from hmtop.fleet.grouping import find, group
from hmtop.fleet.jobs import Job, judge
from hmtop.fleet.logs import Log, logs_in
from hmtop.fleet.names import is_a_tools, is_vague, plain_name
from hmtop.fleet.reading import read
from hmtop.inputs.location import Location
from hmtop.model.assumptions import Assumptions
from hmtop.text import warn

_RUN_ID = re.compile(
    r"(?:application|job)_(?:local)?\d{5,}_\d+|app-\d{14}-\d+|local-\d{13}|spark-[\da-f]{32}"
)


class NoHistoryError(Exception):
    """No job there is surely the one that was named."""


def job_named(
    name: str,
    locations: Sequence[Location],
    assumptions: Assumptions,
    patterns: Sequence[re.Pattern[str]],
    exact: bool,
) -> Job | None:
    """None where it is one run that is meant. Unless it must be `exact`, a part of a name may mean that."""
    if _RUN_ID.fullmatch(name) or any(location.is_stdin for location in locations):
        return None
    logs = logs_in(locations)
    one_file = len(logs) == 1 and logs[0].files and not logs[0].files[0].root
    reading = read([log for log in logs if patterns or _may_be(log, name)])
    if reading.unreachable:  # it may be the run that died
        first = reading.unreachable[0]
        raise UnreachableError(first.log, first.problem, "No advice is given from a part of the runs")
    jobs = group(reading.runs, patterns)
    found = find(jobs, name, patterns)
    if len(found) == 1 and not (one_file and len(found[0].runs) == 1):
        own = {run.log for run in found[0].runs}
        for problem in [each for each in reading.problems if each.log in own][-3:]:
            warn(f"{problem.log}: {problem.problem}.")
        return judge(found[0], assumptions)
    part = name.lower().replace("application_", "_")
    # Looking for one run means loading every log again, so a name that none has ends here.
    unread = not reading.runs or any(log.run_name for log in logs)  # a server searches its own list
    maybe = unread or any(part in run.id or name.lower() in run.name.lower() for run in reading.runs)
    if (one_file and (found or maybe)) or any(run.id == name for run in reading.runs):
        return None
    if not (exact or found) and (maybe or reading.ignored):
        return None
    if reading.ignored and not reading.runs and any(_is_container_log(log) for log in logs):
        return None
    near = found or [job for job in jobs if name.lower() in job.name.lower()]
    close = get_close_matches(name, [job.name for job in jobs])
    near = near or [job for job in jobs if job.name in close]
    listed = f" (there are {', '.join(job.name for job in near[:8])})" if near else ""
    raise NoHistoryError(f"{'several jobs have' if found else 'no job has'} the name {name!r}{listed}")


def _may_be(log: Log, name: str) -> bool:
    """So that a server is not asked for the logs of every other job."""
    word = re.search(r"[^\W\d_]+", plain_name(name))
    if not (word and log.run_name) or word[0] in log.run_name:
        return True
    return is_a_tools(plain := plain_name(log.run_name)) or is_vague(plain) or "." in name


def _is_container_log(log: Log) -> bool:
    return bool(re.search(r"container_|attempt_|syslog|stderr", log.name))
