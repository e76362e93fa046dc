import json

import pytest
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.sorting import suggest_sorter
from hmtop.engines.mapreduce.formulas.process import off_heap
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.formulas.whole_job import StatedJob, predict_job
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord
from hmtop.model.assumptions import Assumptions
from hmtop.model.sorter import SORTER_CLASS, SORTER_MEMORY
from hmtop.model.views import TaskSummary, TaskView
from hmtop.text import GIB
from tests.engines.spark.material import run

TEXT = "org.apache.hadoop.io.Text"
MAP = {"MAP_OUTPUT_RECORDS": 8_000_000, "MAP_OUTPUT_BYTES": 168_000_000, "CPU_MILLISECONDS": 20_000}
REDUCE = {"REDUCE_INPUT_GROUPS": 8_000_000}


def forecast(settings=None, mapped=None, reduced=None):
    attempts = (
        AttemptRecord("attempt_1_1_m_0_0", "map", "succeeded", counters=MAP | (mapped or {})),
        AttemptRecord("attempt_1_1_r_0_0", "reduce", "succeeded", counters=REDUCE | (reduced or {})),
    )
    record = JobRecord(settings={keys.OUTPUT_KEY.name: TEXT} | (settings or {}), attempts=attempts, hadoop=3)
    return predict_job(StatedJob(record), Assumptions())


def test_a_history_and_a_recording_of_maps_that_sort_get_the_same_note():
    job = forecast()
    note = suggest_sorter(job, [])
    assert (
        "42% of the maps' CPU" in note and "`hmtop plugin --engine mapreduce`" in note and " if " not in note
    )
    tasks = [
        TaskSummary(
            TaskView("", "", "", 1, ""),
            inputs=AttemptInputs(each.kind, settings=job.job.record.settings, counters=each.counters),
        )
        for each in job.job.record.attempts
    ]
    assert suggest_sorter(replace(job, job=StatedJob()), tasks) == note


def test_hive_is_told_in_its_own_words():
    hive = {
        keys.MAP_KEY.name: "org.apache.hadoop.hive.ql.io.HiveKey",
        keys.OLD_MAPPER.name: "org.apache.hadoop.hive.ql.exec.mr.ExecMapper",
    }
    assert "ADD JAR" in suggest_sorter(forecast(hive), [])


@pytest.mark.parametrize(
    "job",
    [
        {"mapped": {"CPU_MILLISECONDS": 200_000}},
        {"mapped": {"CPU_MILLISECONDS": 0}},
        {"reduced": {"REDUCE_INPUT_GROUPS": 5}, "mapped": {"CPU_MILLISECONDS": 3000}},
        {"reduced": {"REDUCE_INPUT_GROUPS": 0}},
        {"settings": {keys.SORTER.name: SORTER_CLASS}},
        {"settings": {keys.MAP_KEY.name: "com.example.Pair"}},
        {"settings": {keys.KEY_COMPARATOR.name: "com.example.ByDate"}},
        {"settings": {keys.OUTPUT_COLLECTOR.name: "x.NativeMapOutputCollectorDelegator"}},
    ],
    ids=str,
)
def test_no_note_where_the_sorter_would_not_help_or_nothing_shows_that_it_would(job):
    assert suggest_sorter(forecast(**job), []) is None


def test_pasted_counters_get_a_note_with_its_condition_and_no_flag(tmp_path):
    (tmp_path / "console").write_text(
        "Counters: 6\n\tJob Counters\n\t\tLaunched map tasks=1\n\tMap-Reduce Framework\n"
        "\t\tMap output records=8000000\n\t\tMap output bytes=168000000\n"
        "\t\tReduce input groups=8000000\n\t\tCPU time spent (ms)=25000\n"
    )
    advice = json.loads(run("advise", "--counters", tmp_path / "console", "--json").stdout)
    assert "of the job's CPU" in advice["notes"][-1] and "if the keys are Text" in advice["notes"][-1]
    assert keys.SORTER.name not in [change["key"] for change in advice["changes"]]


def test_the_model_counts_the_sorter_s_memory_in_maps_alone():
    plain, ours = forecast().sides, forecast({keys.SORTER.name: SORTER_CLASS}).sides
    added = {kind: off_heap(ours[kind].context, GIB) - off_heap(plain[kind].context, GIB) for kind in plain}
    assert added == {"map": SORTER_MEMORY, "reduce": 0}
