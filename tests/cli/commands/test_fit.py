import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from hmtop.cli import hmtop
from hmtop.engines.mapreduce import keys
from hmtop.events.jvm import Attempt, Counters
from hmtop.formats.profile_file import read_profiles
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from tests.recorded import VERSION_1, saved

# Real mappers of one class. Two load a dictionary of 110M, and the third leaks on top of its own.
PARALLEL, G1, LEAK = (
    Path(__file__).parent / f"fixtures/dictionary-{name}.jsonl.gz" for name in ("parallel", "g1", "leak")
)


def run(*args):
    return CliRunner().invoke(hmtop, [*map(str, args)], catch_exceptions=False)


def verdict(trace, *args):
    return json.loads(run("check", trace, "--json", *args).stdout)["tasks"][0]["verdict"]


def test_a_profile_explains_a_dictionary_but_not_a_leak(tmp_path):
    profile = tmp_path / "enrich.json"
    assert run("fit", PARALLEL, "-o", profile).exit_code == 0
    assert read_profiles(profile)[0].terms("setup").robj_fixed == pytest.approx(110 * MIB, rel=0.03)
    assert verdict(G1) != "ok"
    assert verdict(G1, "--profile", profile) == "ok"
    assert [run("check", trace, "--profile", profile).exit_code for trace in (G1, LEAK)] == [0, 1]


def other_job(path, **changes):
    events = (replace(event, **changes) if isinstance(event, Attempt) else event for event in read_events(G1))
    return saved(path, list(events))


def test_a_folder_of_profiles_is_matched_by_name(tmp_path):
    run("fit", PARALLEL, "-o", f"{tmp_path}/profiles/")
    assert read_profiles(tmp_path / "profiles")[0].job_name == "enrich *"
    assert verdict(G1, "--profile", tmp_path / "profiles") == "ok"
    assert (
        verdict(other_job(tmp_path / "t.jsonl", job_name="report"), "--profile", tmp_path / "profiles")
        != "ok"
    )


def test_growth_is_reported_with_where_the_heap_runs_out(tmp_path):
    words = " ".join(run("fit", LEAK, "-o", tmp_path / "p.json").stdout.split())
    assert "rObj(map) grows with the input" in words
    assert "runs out at" in words
    findings = json.loads(
        run("predict", "--profile", tmp_path / "p.json", "--input-size", "1g", "--json").stdout
    )["findings"]
    assert {"grows-with-input", "resident-over-heap"} <= {finding["code"] for finding in findings}


def test_counters_can_come_from_a_console(tmp_path):
    bare = saved(
        tmp_path / "t.jsonl", [event for event in read_events(PARALLEL) if not isinstance(event, Counters)]
    )
    assert "No counters were recorded" in run("fit", bare, "-o", tmp_path / "p.json").stdout
    (tmp_path / "console").write_text("Launched map tasks=2\nMap input records=2000\nMap output records=2000")
    run("fit", bare, "--counters", tmp_path / "console", "-o", tmp_path / "p.json")
    assert read_profiles(tmp_path / "p.json")[0].terms("map").input_records == 1000


def test_jobs_of_different_classes_are_not_mixed(tmp_path):
    other = other_job(tmp_path / "t.jsonl", settings={keys.MAPPER.name: "a.Other"})
    result = run("fit", PARALLEL, other, "-o", tmp_path / "p.json")
    assert (result.exit_code, "--job" in result.stderr) == (2, True)


def test_failed_tasks_are_left_out(tmp_path):
    result = run("fit", VERSION_1, "--attempt", "m_000001", "-o", tmp_path / "p.json")
    assert (result.exit_code, "Leaving out 1 task" in result.stderr) == (2, True)


def test_it_replaces_no_file_but_a_profile(tmp_path):
    precious = tmp_path / "run.jsonl.gz"
    precious.write_bytes(PARALLEL.read_bytes())
    assert run("fit", G1, "-o", precious).exit_code == 2
    assert precious.read_bytes() == PARALLEL.read_bytes()
