"""Job history files: a line naming the encoding, a line of Avro schema, then one event after another."""

import io
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from hmtop.engines.mapreduce.jobconf import parse_job_xml
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord, State, attempt_failure
from hmtop.engines.mapreduce.saved.counter_names import KNOWN, is_hadoops
from hmtop.errors import HmtopError
from hmtop.formats import jobxml
from hmtop.inputs.location import Place, locate, one_file
from hmtop.inputs.source import Source, decoded
from hmtop.redaction import redact
from hmtop.text import GIB, KIB

MAX_BYTES = 2 * GIB
"""A task takes about 8 KB of JSON."""
MAX_SCHEMA_BYTES = 256 * KIB
MAX_DEPTH = 32
"""Of a binary file's schema."""

HistoryEvent = tuple[str, dict[str, Any]]
"""Its type, such as JOB_INITED, and its fields."""

_JOB_ID = re.compile(r"job_\w+?_\d+")
_PRIMITIVES = ("boolean", "int", "long", "float", "double", "bytes", "string")
_ENDINGS: dict[str, State] = {
    "FINISHED": "succeeded",
    "FAILED": "failed",
    "ERROR": "failed",
    "KILLED": "killed",
}
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, EOFError, OverflowError, RecursionError)


def histories_in(place: Place) -> list[Source]:
    return [file for file in locate(place).files() if not file.root or ".jhist" in file.basename]


def read_history(place: Place | Source) -> JobRecord:
    """With the settings of the _conf.xml beside it, if there is one."""
    files = [] if isinstance(place, Source) else histories_in(place)
    file = files[0] if len(files) == 1 else one_file(place)
    data = file.read(MAX_BYTES)
    job = parse_history(decoded(data).encode() if file.head.startswith(b"Avro-Json") else data, file.name)
    named, stem = _JOB_ID.match(file.basename), file.basename.partition(".")[0]
    stems = (job.job_id if _JOB_ID.fullmatch(job.job_id) else stem, named[0] if named else stem)
    names = (f"{stem}_conf.xml{suffix}" for suffix in ("", ".gz", ".bz2", ".xz", ".zst") for stem in stems)
    beside = next(filter(None, map(file.beside, names)), None)
    if beside is None:
        return replace(job, missing_conf=f"{stems[0]}_conf.xml")
    conf = parse_job_xml(beside.read(jobxml.MAX_BYTES), beside.name)
    return replace(job, settings=conf.settings, options=conf.options, hadoop=conf.hadoop or job.hadoop)


def parse_history(data: bytes, name: str) -> JobRecord:
    builder = _Builder()
    try:
        for kind, fields in history_events(data, name):
            builder.add(kind, fields)
    except _DAMAGE as error:
        if not builder.events:
            raise HmtopError(
                name, "its first event cannot be read", "Copy the file again, as binary"
            ) from error
        builder.warnings.append(f"The history is cut short or damaged after {builder.events} events.")
    if not builder.job.job_id and not builder.attempts:
        raise HmtopError(name, "the history holds no job", "Copy the file again, once the job has started")
    return builder.finish(hadoop=3 if data.startswith(b"Avro-Binary") else 2)


def history_events(data: bytes, name: str) -> Iterator[HistoryEvent]:
    stream = io.BytesIO(data)
    encoding = stream.readline(64).decode("utf-8-sig", "replace").strip()
    if encoding.startswith("Meta VERSION"):
        cause = "a Hadoop 1 history, which is another format"
        raise HmtopError(name, cause, "Pass the job's counters with --counters and its job.xml with --conf")
    if encoding not in ("Avro-Json", "Avro-Binary"):
        cause = "not a job history: the first line is neither Avro-Json nor Avro-Binary"
        raise HmtopError(name, cause, "Give a .jhist file from the history server's done folder")
    schema = stream.readline(MAX_SCHEMA_BYTES)
    return _json_events(stream) if encoding == "Avro-Json" else _binary_events(stream, schema, len(data))


def _json_events(stream: io.BytesIO) -> Iterator[HistoryEvent]:
    for line in stream:
        if line.strip():
            event = msgspec.json.decode(line)
            yield event["type"], _unwrap(event["event"])


def _binary_events(stream: io.BytesIO, schema: bytes, length: int) -> Iterator[HistoryEvent]:
    import fastavro
    from fastavro.schema import SchemaParseException

    described = msgspec.json.decode(schema)
    _nesting(described, dict.fromkeys(_PRIMITIVES, 0))
    try:
        parsed = fastavro.parse_schema(described)
    except SchemaParseException as error:
        raise ValueError("not an Avro schema") from error
    while (start := stream.tell()) < length:
        event: Any = fastavro.schemaless_reader(stream, parsed, None)
        if stream.tell() == start:
            raise ValueError("an event of no bytes")
        yield event["type"], event["event"]


def _nesting(node: Any, named: dict[str, int]) -> int:
    """Refuses what Hadoop never writes and a decoder could not survive: recursion, and values of no bytes.

    `named` has the nesting of each type that is wholly defined so far.
    """
    if isinstance(node, str):
        return named[node.rpartition(".")[2]]
    if isinstance(node, list):
        depth = 1 + max((_nesting(branch, named) for branch in node if branch != "null"), default=0)
    elif node["type"] == "record":
        depth = 1 + max(_nesting(field["type"], named) for field in node["fields"])
    elif node["type"] == "enum":
        depth = 0
    else:
        depth = 1 + _nesting(node.get("items") or node.get("values") or node["type"], named)
    if depth > MAX_DEPTH:
        raise ValueError("a deeply nested schema")
    if isinstance(node, dict) and node["type"] in ("record", "enum"):
        named[node["name"].rpartition(".")[2]] = depth
    return depth


def _unwrap(value: Any) -> Any:
    """Avro's JSON puts a union's value under the name of its type."""
    return next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value


def _counters(counters: Any) -> dict[str, int]:
    groups = _unwrap(counters)["groups"] if counters else ()
    return {
        count["name"]: int(count["value"])
        for group in groups
        if is_hadoops(group["name"])
        for count in group["counts"]
        if count["name"] in KNOWN and 0 <= count["value"] < 2**63
    }


class _Builder:
    def __init__(self) -> None:
        self.job = JobRecord()
        self.attempts: dict[str, AttemptRecord] = {}
        self.warnings: list[str] = []
        self.events = 0

    def add(self, kind: str, fields: dict[str, Any]) -> None:
        subject, _, step = kind.rpartition("_")
        if subject in ("MAP_ATTEMPT", "REDUCE_ATTEMPT"):
            self._attempt(subject, step, fields)
        elif kind == "JOB_SUBMITTED":
            names = {"job_id": "jobid", "name": "jobName", "user": "userName"}
            self.job = replace(
                self.job, **{ours: redact(str(fields[theirs])) for ours, theirs in names.items()}
            )
        elif kind == "JOB_INITED":
            maps, reduces = (max(int(fields[name]), 0) for name in ("totalMaps", "totalReduces"))
            self.job = replace(self.job, maps=maps, reduces=reduces, uber=bool(fields.get("uberized")))
        elif subject == "JOB" and step in _ENDINGS:
            self.job = replace(
                self.job, state=_ENDINGS[step], counters=_counters(fields.get("totalCounters"))
            )
        self.events += 1

    def _attempt(self, subject: str, step: str, fields: dict[str, Any]) -> None:
        name = str(fields["attemptId"])
        attempt = self.attempts.get(name) or AttemptRecord(
            name, "map" if subject == "MAP_ATTEMPT" else "reduce"
        )
        if step == "STARTED":
            attempt = replace(attempt, start=fields["startTime"] / 1000)
        elif step in _ENDINGS:
            attempt = replace(
                attempt,
                state=_ENDINGS[step],
                finish=fields["finishTime"] / 1000,
                counters=_counters(fields.get("counters")) or attempt.counters,
                failure=attempt_failure(fields.get("error") or ""),
                sampled_rss=max(int(max(fields.get("physMemKbytes") or [0])), 0) * KIB or None,
            )
        self.attempts[name] = attempt

    def finish(self, hadoop: int) -> JobRecord:
        if self.job.state == "running" and not self.warnings:
            self.warnings.append("The history ends before the job does.")
        attempts = tuple(self.attempts.values())
        # Hadoop 3 writes JSON only when told to, but its peak counters give it away.
        newer = any(name.endswith("_MAX") for attempt in attempts for name in attempt.counters)
        return replace(
            self.job, attempts=attempts, warnings=tuple(self.warnings), hadoop=3 if newer else hadoop
        )
