import gzip
import json
import os
import tracemalloc
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.errors import HmtopError
from hmtop.events.jvm import Attempt, Sample
from hmtop.trace.reader import MAX_LINE, NotATraceError, TraceReader, read_events
from hmtop.trace.writer import TraceWriter

EVENTS = [Sample(1.7e9 + i, "n/1/0", float(i), "perf", old_used=i * 7919) for i in range(40)]


def written(path, events=EVENTS):
    with TraceWriter(path, overwrite=True) as writer:
        for event in events:
            writer.write([event])
    return path.read_bytes()


def read(path, data):
    path.write_bytes(data)
    reader = TraceReader(path)
    return [event for batch in reader.batches() for event in batch], reader.warnings()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("reader") / "t.jsonl"


@pytest.fixture(scope="module")
def plain(path):
    return written(path)


@pytest.fixture(scope="module")
def zipped(path):
    return written(path.with_suffix(".gz"))


def test_a_trace_is_json_lines_behind_a_header(plain, zipped):
    header, *lines = map(json.loads, plain.splitlines())
    assert (header["format"], header["version"]) == ("hmtop-trace", 1)
    assert [line["old_used"] for line in lines] == [event.old_used for event in EVENTS]
    assert gzip.decompress(zipped) == plain


@pytest.mark.parametrize("name", ["t.jsonl", "t.jsonl.gz"])
def test_lines_that_span_chunks_survive(tmp_path, name):
    events = EVENTS * 200 + [Attempt(1.0, "j", "a", job_name="é" * 300_000)] + EVENTS
    with TraceWriter(tmp_path / name) as writer:
        writer.write(events)
    assert list(read_events(tmp_path / name)) == events


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"Welcome to node17\n\n" + data,
        lambda data: data.rstrip(),
        gzip.compress,
    ],
)
def test_a_trace_as_it_was_passed_around_reads_the_same(path, plain, saved):
    assert read(path, saved(plain)) == (EVENTS, [])


def test_joined_traces_read_as_one(path, plain, zipped):
    assert read(path, plain * 2) == read(path, zipped * 2) == (EVENTS * 2, [])


@pytest.mark.parametrize(
    "line",
    [
        b'{"event":"sample","t":1',
        b'{"event":"from-the-future","t":1}',
        b'{"event":"exit","t":1e300,"jvm":"j"}',
        b'{"event":"sample","t":1,"jvm":"j","uptime":1,"source":"perf","old_used":-5}',
        b'{"event":"sample","t":1,"jvm":"j","uptime":1,"source":"perf","rss":' + b"9" * 400 + b"}",
        b'{"event":"exit","x":' + b"[" * 100_000,
        b"\0" * 4096,
    ],
    ids=range(7),
)
def test_a_damaged_line_is_skipped_and_counted(path, plain, line):
    lines = plain.splitlines(keepends=True)
    events, warnings = read(path, b"".join([*lines[:5], line + b"\n", *lines[5:]]))
    assert events == EVENTS
    assert warnings == [f"{path}: skipped 1 damaged line"]


def test_a_gzip_cut_anywhere_gives_every_line_that_it_holds(path, zipped):
    for cut in range(100, len(zipped), 7):
        whole_lines = zlib.decompressobj(31).decompress(zipped[:cut]).count(b"}") - 1
        assert read(path, zipped[:cut])[0] == EVENTS[:whole_lines]


def test_the_zeros_that_a_power_cut_leaves_cost_nothing_before_them(path, zipped):
    events, warnings = read(path, zipped[:-10] + bytes(4096))
    assert events == EVENTS
    assert "gzip data is damaged" in warnings[0]


def test_a_newer_version_is_refused_by_name(path, plain):
    with pytest.raises(HmtopError, match=r"version 2, from hmtop .*up to version 1"):
        read(path, plain.replace(b'"version":1', b'"version":2'))


@pytest.mark.parametrize(
    "data", [b"", b"S0C S1C\n", b'{"format":"other","version":1}\n', b"x" * 5_000_000], ids=len
)
def test_other_files_are_not_traces(path, data):
    with pytest.raises(NotATraceError):
        read(path, data)


def test_an_endless_input_is_refused():
    with pytest.raises(NotATraceError):
        read_events(Path("/dev/zero"))


@pytest.mark.parametrize(("filler", "cause"), [(b"x", "unpacks"), (b" " * 999 + b"\n", "unpacks")], ids="ab")
@pytest.mark.slow
def test_a_gzip_bomb_is_refused_in_little_memory(path, plain, filler, cause):
    bomb = gzip.compress(plain) + gzip.compress(filler * (MAX_LINE // len(filler))) * 250
    tracemalloc.start()
    with pytest.raises(HmtopError, match=cause):
        read(path, bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * MAX_LINE


def test_a_pipe_gives_events_as_they_arrive(tmp_path):
    out, into = os.pipe()
    with TraceWriter(Path(f"/dev/fd/{into}")) as writer:
        batches = TraceReader(Path(f"/dev/fd/{out}")).batches()
        for event in EVENTS[:3]:
            writer.write([event])
            assert next(batches) == [event]
    os.close(into)
    os.close(out)
    assert list(batches) == []


@given(st.booleans(), st.floats(0, 1), st.integers(0, 20), st.binary(max_size=20))
def test_damage_costs_nothing_that_precedes_it(path, plain, zipped, compressed, where, length, junk):
    data = zipped if compressed else plain
    at = 150 + int(where * (len(data) - 150))
    intact, _ = read(path, data[:at])
    events, _ = read(path, data[:at] + junk + data[at + length :])
    assert events[: len(intact) - 1] == intact[:-1] or not intact
