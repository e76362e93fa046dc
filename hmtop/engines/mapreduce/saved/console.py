"""Counters as people paste them: from a job's console, a task's log or `mapred job -status`."""

import re

from msgspec import Struct

from hmtop.engines.mapreduce.ids import ATTEMPT, parse_attempt
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord, attempt_failure
from hmtop.engines.mapreduce.saved.counter_names import KNOWN, counter_name
from hmtop.engines.mapreduce.saved.failed_attempts import FAILED_JOB, with_failures
from hmtop.errors import HmtopError
from hmtop.formats.logs import log_text
from hmtop.inputs.location import Place, files_in
from hmtop.text import MIB

MAX_BYTES = 64 * MIB
MAX_LINES = 500_000
MAX_LINE = 1000
"""Longer lines hold no counter, and are skipped."""

_HEADING = re.compile(r"\bcounters: ?\d+", re.I)
_JOB = re.compile(r"\bjob_\w{1,40}?_\d+")
_SPLITS = re.compile(r"number of splits: ?(\d{1,9})\b", re.I)
# Hadoop 1's client logs each counter on a line of its own.
_LOG_PREFIX = re.compile(r"^.*\b(?:JobClient|mapreduce\.Job): ", re.I)
_COUNTER = re.compile(r"([^=\t]+)[=\t](.*)")
_WHOLE_NUMBER = re.compile(r"\d{1,19}|\d{1,3}([,. '\u00a0\u202f])\d{3}(?:\1\d{3}){0,5}", re.ASCII)
_UNSUCCESSFUL = re.compile(r"(?:failed|killed) (map|reduce) tasks ?= ?(\d{1,9})\b", re.I)


class _Dump(Struct):
    job_id: str = ""
    attempt: str = ""
    maps: int | None = None
    values: dict[str, int] = {}
    unsuccessful: dict[str, int] = {}


def read_counters(place: Place) -> list[JobRecord]:
    return parse_counters("\n".join(log_text(file, MAX_BYTES) for file in files_in([place])), str(place))


def parse_counters(text: str, name: str) -> list[JobRecord]:
    """A record for each job in the text, in order. The dumps of single tasks become their job's attempts."""
    dumps = [dump for dump in _dumps(text, name) if dump.values]
    if not dumps:
        remedy = "Paste the block that follows `Counters:`, with lines like `Map output records=1000`"
        if FAILED_JOB.search(text) or attempt_failure(text):
            remedy = "It tells of a failure, so give it to `hmtop explain`"
        raise HmtopError(name, "no Hadoop counters were found", remedy)
    attempts: dict[str, dict[str, AttemptRecord]] = {}
    for dump in dumps:
        if named := parse_attempt(dump.attempt):
            record = AttemptRecord(dump.attempt, named.kind, "succeeded", counters=dump.values)
            attempts.setdefault(named.job, {})[dump.attempt] = record
    jobs = [_job(dump, tuple(attempts.pop(dump.job_id, {}).values())) for dump in dumps if not dump.attempt]
    jobs += [JobRecord(job_id, attempts=tuple(found.values())) for job_id, found in attempts.items()]
    return with_failures(jobs, text)


def _dumps(text: str, name: str) -> list[_Dump]:
    dumps = [_Dump()]
    job_id, splits = "", None
    for number, line in enumerate(_lines(text, name), 1):
        if len(line) > MAX_LINE:
            continue
        if found := _JOB.search(line):
            job_id = found[0]
        if found := _SPLITS.search(line):
            splits = int(found[1])
        if _HEADING.search(line):
            attempt = re.search(ATTEMPT, line)
            dumps.append(_Dump(job_id, attempt[0] if attempt else "", None if attempt else splits))
            splits = splits if attempt else None
        elif found := _UNSUCCESSFUL.search(line):
            kind = found[1].lower()
            dumps[-1].unsuccessful[kind] = dumps[-1].unsuccessful.get(kind, 0) + int(found[2])
        elif counter := _counter(line, f"{name}, line {number}"):
            if counter[0] in dumps[-1].values:
                dumps.append(_Dump(job_id))  # a second block, pasted without its heading
            dumps[-1].values[counter[0]] = counter[1]
    return dumps


def _lines(text: str, name: str) -> list[str]:
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        raise HmtopError(name, f"more than {MAX_LINES:,} lines", "Cut it down to the counters")
    return lines


def _counter(line: str, where: str) -> tuple[str, int] | None:
    match = _COUNTER.match(_LOG_PREFIX.sub("", line).strip().lstrip(">#*- \t"))
    if not match:
        return None
    label, value = match[1].strip(), match[2].strip().rstrip(",;")
    known = label.upper() if label.upper() in KNOWN else counter_name(label)
    if known is None:
        return None
    # The web page has columns for map, reduce and total.
    value = value.rpartition("\t")[2]
    if not _WHOLE_NUMBER.fullmatch(value):
        raise HmtopError(
            where, f"{label} is {value[:30]!r}, not a whole number", "Paste it as Hadoop printed it"
        )
    return known, int(re.sub(r"\D", "", value))


def _job(dump: _Dump, attempts: tuple[AttemptRecord, ...]) -> JobRecord:
    def tasks(kind: str) -> int | None:
        launched = dump.values.get(f"TOTAL_LAUNCHED_{kind.upper()}S")
        return launched and max(launched - dump.unsuccessful.get(kind, 0), 1)

    maps, reduces = dump.maps or tasks("map"), tasks("reduce")
    if maps and (shuffled := dump.values.get("SHUFFLED_MAPS")) and shuffled % maps == 0:
        reduces = shuffled // maps  # exact, whatever was retried
    if reduces is None and "MAP_OUTPUT_RECORDS" in dump.values and "MAP_OUTPUT_BYTES" not in dump.values:
        reduces = 0 if dump.values.get("SPILLED_RECORDS") == 0 else None
    return JobRecord(
        dump.job_id, state="succeeded", maps=maps, reduces=reduces, counters=dump.values, attempts=attempts
    )
