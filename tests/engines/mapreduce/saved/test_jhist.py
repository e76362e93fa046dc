import contextlib
import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.engines.mapreduce.advice.outcomes import failure_code
from hmtop.engines.mapreduce.advice.published import publish
from hmtop.engines.mapreduce.formulas.whole_job import StatedJob, predict_job
from hmtop.engines.mapreduce.records import attempt_failure
from hmtop.engines.mapreduce.saved.jhist import MAX_BYTES, history_events, parse_history, read_history
from hmtop.errors import HmtopError
from hmtop.model.assumptions import Assumptions
from hmtop.text import GIB, MIB

FOLDER = Path(__file__).parents[3] / "formats/fixtures/history"
BINARY = FOLDER / "job_1798220331751_0003-sort.jhist"


def test_a_binary_history_with_its_configuration():
    job = read_history(BINARY)
    assert (job.name, job.state, job.maps, job.reduces, job.hadoop, job.warnings) == (
        "sort",
        "succeeded",
        4,
        2,
        3,
        (),
    )
    assert job.settings["mapreduce.map.memory.mb"] == "1024"
    shuffled = sum(attempt.counters["REDUCE_SHUFFLE_BYTES"] for attempt in job.attempts_of("reduce"))
    assert shuffled == job.counters["MAP_OUTPUT_MATERIALIZED_BYTES"]


def test_other_peoples_histories_give_the_indexed_values(real_files):
    rows = csv.DictReader((real_files / "INDEX.tsv").read_text().splitlines(), delimiter="\t")
    files = [row for row in rows if row["file"].endswith(".jhist")]
    assert len(files) == 6
    for row in files:
        path = real_files / row["file"]
        kinds = [kind for kind, _ in history_events(path.read_bytes(), path.name)]
        memory = [attempt.counters.get("PHYSICAL_MEMORY_BYTES", 0) for attempt in read_history(path).attempts]
        found = {
            "events": len(kinds),
            "last": kinds[-1],
            "max attempt PHYSICAL_MEMORY_BYTES": max(memory),
            **Counter(kinds),
        }
        expected = dict(claim.removeprefix("valid ").split("=") for claim in row["expected"].split("; "))
        assert {name: str(found[name]) for name in expected} == expected


def test_a_history_cut_short_keeps_what_came_before(tmp_path):
    path = tmp_path / "cut.jhist"
    path.write_bytes(BINARY.read_bytes()[:-9000])
    job = read_history(path)
    assert (job.state, len(job.attempts_of("map"))) == ("running", 4)
    assert ["cut short" in job.warnings[0], job.missing_conf.endswith("_conf.xml")] == [True, True]


def binary(schema, body):
    return b"Avro-Binary\n" + json.dumps(schema).encode() + b"\n" + body


def record(field_type):
    return {"type": "record", "name": "Event", "fields": [{"name": "type", "type": field_type}]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a job history"),
        (b'Meta VERSION="1" .\n', "Hadoop 1"),
        (b"Avro-Json\n{}\n", "holds no job"),
        (b"Avro-Json\n{}\n" + b"[" * 100_000, "first event"),
        (binary(record(["null", "Event"]), b"\x02" * 100_000), "first event"),
        (binary(record({"type": "array", "items": "null"}), b"\xfe" * 8 + b"\x01"), "first event"),
        (binary(record("string"), b"\xfe" * 7 + b"\x01"), "first event"),
    ],
    ids=range(7),
)
def test_refusals(data, cause):
    with pytest.raises(HmtopError, match=cause):
        parse_history(data, "a.jhist")


def test_a_schema_cannot_hide_its_depth_behind_names():
    chain = [{**record(f"r{level - 1}" if level else "int"), "name": f"r{level}"} for level in range(40)]
    with pytest.raises(ValueError, match="deeply nested"):
        next(history_events(binary(chain, b"\0\0"), "a.jhist"))


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "a.jhist").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(HmtopError, match="larger than the limit of 2048M"):
        read_history(tmp_path / "a.jhist")


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.jhist")), ids=lambda path: path.stem.partition("-")[2])
@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.binary(max_size=9)), max_size=4))
def test_damage_gives_a_prediction_or_a_refusal(path, changes):
    data = bytearray(path.read_bytes())
    for place, junk in changes:
        start = int(place * len(data))
        data[start : start + len(junk)] = junk
    with contextlib.suppress(HmtopError):
        job = parse_history(bytes(data), "a.jhist")
        assert len(publish(predict_job(StatedJob(job), Assumptions())).attempts) == len(job.attempts)


@pytest.mark.parametrize(
    ("diagnostics", "failure"),
    [
        (
            "is running beyond physical memory limits. Current usage: 1.5 GB of 1 GB physical memory used; "
            "3 GB of 2.1 GB virtual memory used.",
            ("physical", 1536 * MIB, GIB),
        ),
        (
            "is running 9B beyond the 'VIRTUAL' memory limit. Current usage:"
            " 100 MB of 1 GB physical memory used; "
            "2,5 GB of 2 GB virtual memory used.",
            ("virtual", 2560 * MIB, 2 * GIB),
        ),
        ("Error: Java heap space", ("heap",)),
        (
            ("OutOfMemoryError: Java heap space at org.apache.hadoop.mapred.MapTask$MapOutputBuffer.init("),
            ("sort-buffer",),
        ),
        ("Shuffle$ShuffleError: error in shuffle Caused by: java.lang.OutOfMemoryError", ("shuffle",)),
        ("java.lang.OutOfMemoryError: Direct buffer memory", ("off-heap",)),
        ("Exit code is 137. java -XX:+HeapDumpOnOutOfMemoryError", None),
        ("Shuffle$ShuffleError: Exceeded MAX_FAILED_UNIQUE_FETCHES", None),
    ],
)
def test_what_diagnostics_say_of_memory(diagnostics, failure):
    found = attempt_failure(diagnostics)
    assert (found and (failure_code(found), *found.fact.values.values())) == failure
