import json

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.text import MIB
from tests.analyzer.dumps import dump_live, dump_shapes
from tests.inputs.forms import PACKINGS, result_of
from tests.keepers import keeper


def heap(*arguments):
    return CliRunner().invoke(hmtop, ["heap", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.hadoop
def test_a_mappers_dump_gives_the_field_and_the_papers_table_but_no_secret(tmp_path):
    dump, page = tmp_path / "task.hprof", tmp_path / "task.html"
    with keeper(tmp_path, "dictionary", 20_000) as pid:
        total = dump_live(pid, dump)
    text, printed = heap("--file", dump, "--html", page).output, heap("--file", dump, "--json").stdout
    found = json.loads(printed)
    assert found["holders"][0]["field"] == "Keepers$Clicks.dictionary"
    assert found["total"] == pytest.approx(total, rel=0.02)
    buffer = found["parts"]["sort_buffer"]
    assert (buffer["low"], buffer["predicted"]) == (pytest.approx(4 * MIB, rel=0.01), 4 * MIB)
    assert found["parts"]["user"]["low"] == pytest.approx(found["holders"][0]["retained"], rel=0.01)
    sentence = "does not explain) is held by Keepers$Clicks.dictionary, a HashMap of 200,000 entries."
    assert sentence in text and sentence in page.read_text()
    assert b"hunter2" in dump.read_bytes()
    assert not any(
        "hunter2" in output or "meaning 1" in output for output in (text, printed, page.read_text())
    )


@pytest.mark.hadoop
def test_a_reducers_dump_measures_its_segments(tmp_path):
    with keeper(tmp_path, "reduce", 40_000, ["-Dsegments=0.5"]) as pid:
        dump_live(pid, tmp_path / "task.hprof")
    found = json.loads(heap("--file", tmp_path / "task.hprof", "--json").stdout)
    assert found["parts"]["segments"]["low"] == pytest.approx(
        (tmp_path / "clicks.txt").stat().st_size, rel=0.25
    )


@pytest.mark.jvm
def test_a_cut_dump_says_so_and_an_empty_one_is_refused(tmp_path):
    dump = tmp_path / "a.hprof"
    dump_shapes(dump, nested=5000)
    dump.write_bytes(dump.read_bytes()[:-1000])
    assert "is cut short" in heap("--file", dump).stdout
    assert json.loads(heap("--file", dump, "--json").stdout)["truncated"]
    assert "not named like a page" in heap("--file", dump, "--html", dump).stderr
    dump.write_bytes(dump.read_bytes()[:500])
    refused = heap("--file", dump)
    assert refused.exit_code == 2 and "a.hprof: it ends before its first object" in refused.stderr


@pytest.mark.parametrize(
    "arguments",
    [("1", "--holders", "--again", "1"), ("--jmx", "localhost:1", "--holders"), ("1", "--html", "a.html")],
)
def test_flags_that_do_not_go_together(arguments):
    assert "Usage:" in heap(*arguments).stderr


@pytest.mark.jvm
def test_a_packed_dump_gives_what_the_plain_one_does(tmp_path):
    dump_shapes(dump := tmp_path / "a.hprof", nested=50)
    data, plain = dump.read_bytes(), result_of("heap", "--file", dump)
    for packing in ("zstd", "zip"):
        dump.write_bytes(PACKINGS[packing](data))
        assert result_of("heap", "--file", dump) == plain
    assert result_of("heap", "--file", "-", stdin=data) == plain
