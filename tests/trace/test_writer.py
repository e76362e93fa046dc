from pathlib import Path

import pytest

from hmtop.errors import HmtopError
from hmtop.events.jvm import Attempt, Exit
from hmtop.trace.reader import read_events
from hmtop.trace.writer import TraceWriter


@pytest.mark.parametrize("name", ["t.jsonl", "t.jsonl.gz"])
def test_what_was_written_opens_before_the_trace_is_closed(tmp_path, name):
    with TraceWriter(tmp_path / name) as writer:
        writer.write([Exit(1.0, "a")])
        assert list(read_events(tmp_path / name)) == [Exit(1.0, "a")]


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "t"
    path.write_text("precious")
    with pytest.raises(HmtopError, match="already exists"):
        TraceWriter(path)
    assert path.read_text() == "precious"
    TraceWriter(path, overwrite=True).close()
    assert list(read_events(path)) == []


def test_a_missing_folder_and_a_full_disk_are_explained(tmp_path):
    with pytest.raises(HmtopError, match="No such file"):
        TraceWriter(tmp_path / "no" / "t")
    with pytest.raises(HmtopError, match="No space left"):
        TraceWriter(Path("/dev/full"))


def test_undecodable_bytes_in_a_name_do_not_stop_a_recording(tmp_path):
    with TraceWriter(tmp_path / "t") as writer:
        writer.write([Attempt(1.0, "j", "a", job_name="caf\udce9 é")])
    assert [event.job_name for event in read_events(tmp_path / "t")] == ["caf? é"]
