import json
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.engines.mapreduce.jobconf import parse_job_xml
from tests.recorded import VERSION_1

HISTORIES = Path(__file__).parents[2] / "formats/fixtures/history"
SORT = HISTORIES / "job_1798220331751_0003-sort.jhist"
OVERSIZED = Path(__file__).parents[2] / "recordings/mapreduce/tuning/terasort-21-2g-buffer.jsonl.gz"
DICTIONARY = Path(__file__).parent / "fixtures/dictionary-g1.jsonl.gz"


def run(*args):
    return CliRunner().invoke(hmtop, [*map(str, args)], catch_exceptions=False)


def advice(*args):
    return json.loads(run("advise", *args, "--json").stdout)


def values(*args):
    return {change["key"]: change["value"] for change in advice(*args)["changes"]}


def test_flags_and_xml_say_the_same_and_hadoop_would_take_them():
    job = ("--history", SORT, "-Dmapreduce.map.java.opts=-Xmx2g -server")
    flags = shlex.split(run("advise", *job, "--flags").stdout)
    xml = parse_job_xml(run("advise", *job, "--xml").stdout_bytes, "advice")
    written = xml.settings | xml.options
    assert dict(flag[2:].split("=", 1) for flag in flags) == written == values(*job) != {}
    assert (run("predict", *job).exit_code, run("predict", *job, *flags).exit_code) == (1, 0)


def test_a_history_gives_an_estimate_and_only_a_recording_a_smaller_size():
    found = advice("--history", SORT, "-Dmapreduce.map.memory.mb=8192")
    assert found["changes"] == []
    assert "hmtop record" in " ".join(found["notes"])
    container = next(
        each for each in advice(OVERSIZED)["changes"] if each["key"] == "mapreduce.map.memory.mb"
    )
    assert container["verified"]
    assert 2 * int(container["value"]) < int(container["was"])


def test_one_map_of_five_bounds_no_peak():
    assert advice(DICTIONARY)["changes"] == []


def test_a_recorded_leak_gets_no_larger_heap():
    found = advice(VERSION_1)
    assert (found["changes"], found["needs_code_change"]) == ([], True)
    assert "No setting will help." in run("advise", VERSION_1).stdout
    assert "Only a change of code" in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("map-init-oom", {"io.sort.mb": "240"}),
        ("map-spill-oom", {"io.sort.mb": "300", "mapred.map.child.java.opts": None}),
        ("shuffle-oom", {"mapred.job.shuffle.input.buffer.percent": "0.35"}),
    ],
)
def test_real_failures_of_hadoop_1(real_files, case, expected):
    assert values(real_files / "oomcases" / case) == expected


def test_a_folder_is_ranked_by_waste_and_a_bad_file_is_skipped(tmp_path):
    shutil.copytree(HISTORIES, tmp_path / "2026/12")
    (tmp_path / "broken.jhist").write_text("nonsense")
    result = run("advise", "--history", tmp_path, "--json")
    jobs = json.loads(result.stdout)["jobs"]
    assert "broken.jhist" in result.stderr
    wasted = [job["wasted_gb_hours"] or 0 for job in jobs]
    assert wasted == sorted(wasted, reverse=True)
    sort = next(job for job in jobs if job["job_name"] == "sort")
    idle = sum(
        (side["container"] - side["peak_rss"]) / 2**30 * side["hours"]
        for side in (sort["map"], sort["reduce"])
    )
    assert sort["wasted_gb_hours"] == pytest.approx(idle)
    assert sort["job_id"] in run("advise", "--history", tmp_path).stdout


def test_it_needs_something_to_go_on(tmp_path):
    assert [run("advise", *args).exit_code for args in ([], ["--history", tmp_path])] == [2, 2]
