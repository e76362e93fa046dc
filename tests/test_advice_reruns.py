"""What `make advised` and `make spark-advice` run, and how they judge it."""

import json

import pytest
from msgspec.structs import replace

from tests.benchmarks.corpus import advice, advised
from tests.benchmarks.corpus.plan import HALF
from tests.benchmarks.scorecard.halves import HELD_OUT
from tests.benchmarks.spark import reruns
from tests.benchmarks.spark.submit import TIMED_OUT, Outcome


def test_the_jobs_are_held_out_and_died_of_six_causes_or_have_large_containers():
    cases = advised.chosen()
    assert {HALF[case.name] for case in cases} == {HELD_OUT}
    assert len({case.fault.cause for case in cases[:6]}) == 6
    assert [not case.fault and case.settings["mapreduce.map.memory.mb"] > 2048 for case in cases[6:]] == [
        True
    ] * 4


def test_other_advice_runs_in_other_folders_and_none_runs_nothing(tmp_path):
    case = advised.chosen()[-1]
    first, second = (
        {folder for _, folder in advised.reruns(tmp_path, case, replace(case, settings={"key": value}))}
        for value in "ab"
    )
    assert len(first) == len(second) == 6 and not first & second
    assert advised.reruns(tmp_path, case, case) == []


def test_a_change_with_only_a_direction_is_not_applied(monkeypatch):
    changes = [{"key": "a", "value": None}, {"key": "b", "value": "2g"}]
    monkeypatch.setattr(advice, "_advise", lambda *_: json.dumps({"changes": changes}))
    assert advice.values("run") == {"b": "2g"}


def test_input_that_hmtop_refuses_is_not_taken_for_no_advice(tmp_path):
    with pytest.raises(RuntimeError, match="exited with 2"):
        advice.flags(tmp_path / "absent.jsonl.gz")


@pytest.mark.parametrize(
    ("first", "again", "met"), [(TIMED_OUT, 0, True), (TIMED_OUT, 1, False), (0, 0, False)]
)
def test_a_stopped_job_must_have_been_stopped_and_then_survive_whole(
    monkeypatch, tmp_path, first, again, met
):
    def submit(batch, folder, flags=(), recorded=False, timeout=None):
        return Outcome(first if timeout else again, 1.0)

    monkeypatch.setattr(reruns, "submit", submit)
    monkeypatch.setattr(reruns, "peak_seconds", lambda _: None)
    monkeypatch.setattr(reruns, "event_log", lambda folder: folder)
    monkeypatch.setattr(advice, "flags", lambda _: ["--conf", "spark.executor.memory=640m"])
    assert reruns.prove(["stopped"], tmp_path) is met
