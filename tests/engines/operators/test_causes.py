import json

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from tests.benchmarks.scorecard.store import RECORDINGS
from tests.engines.mapreduce.tasks import syslog_parser
from tests.engines.operators.test_allowances import HIVE, JOIN, MAP, SINK
from tests.monitor.script import SETTINGS, Script


@pytest.mark.parametrize(("lines", "cause"), [(JOIN, "setup-data"), ((*JOIN, SINK), "accumulation")])
def test_a_join_is_blamed_only_while_its_table_loads(lines, cause):
    script = Script(settings=SETTINGS | HIVE).mapping()
    parser = syslog_parser(script.key, 0)
    for line in ("MapTask: soft limit at 83886080", MAP, *lines):
        for fact in parser.feed(f"2026-01-01 00:00:00,000 INFO [main] org.apache.{line}"):
            script.log(fact.code, fact.text, **fact.values)
    for old in range(130, 600, 20):
        script.full(old)
    script.log("out_of_memory", "Java heap space", ("java.util.HashMap.resize(HashMap.java:1)",)).exit()
    assert script.view.diagnosis.cause == cause


def test_a_task_that_dies_within_its_allowance_is_not_said_to_leak():
    script = Script(settings=SETTINGS | HIVE).mapping()
    for old in range(130, 560, 20):
        script.full(old)
    script.log("out_of_memory", "Java heap space", ("java.util.HashMap.resize(HashMap.java:1)",)).exit()
    assert "no more than predicted" in script.view.diagnosis.summary


GUARDS = {
    "org.apache.parquet.hadoop.ParquetMemoryManagerRuntimeException: New Memory allocation 1040447 bytes is"
    " smaller than the minimum allocation size of 1048576 bytes.",
    "org.apache.hadoop.hive.ql.exec.mapjoin.MapJoinMemoryExhaustionError: Hash table loading exceeded memory"
    " limits for input: Map 2 numEntries: 9 estimatedMemoryUsage: 99 effectiveThreshold: 50",
    'java.io.IOException: Invalid "mapreduce.task.io.sort.mb": 3000',
}


def task_log(error, last):
    head = "2026-01-01 00:00:0{},000 {} [main] org.apache.hadoop.mapred.{}\n".format
    started = head(0, "INFO", "MapTask: Processing split: file:/in:0+9")
    return f"{started}{head(1, 'WARN', last)}\tat a.B.c(B.java:1)\nCaused by: {error}\n\tat d.E.f(E.java:2)\n"


def checked(path, text):
    path.write_text(text)
    return json.loads(CliRunner().invoke(hmtop, ["check", "--json", str(path)]).stdout)["tasks"][0]


@pytest.mark.parametrize("error", sorted(GUARDS), ids=lambda error: error.partition(":")[0][-20:])
def test_a_guard_that_ends_a_task_gets_the_cause_that_explain_gives(error, tmp_path):
    log = tmp_path / "syslog"
    task = checked(log, task_log(error, "YarnChild: Exception running child : java.lang.RuntimeException: x"))
    told = json.loads(CliRunner().invoke(hmtop, ["explain", "--json", str(log)]).stdout)["failures"][0]
    assert (task["flagged"], task["cause"], told["failure"]) == (True, told["cause"], "limit")


@pytest.mark.parametrize("error", sorted(GUARDS), ids=range(len(GUARDS)))
def test_a_guard_that_is_caught_ends_nothing(error):
    parser = syslog_parser("j", 0)
    lines = task_log(error, "Retrying: java.lang.RuntimeException: x").splitlines()
    assert [fact.code for line in lines for fact in parser.feed(line)] == ["split"]


def test_a_map_that_died_with_many_files_open_is_told_to_sort_by_partition():
    trace = str(RECORDINGS / "mapreduce" / "tuning" / "hive-orc-writers-17.jsonl.gz")
    advice = json.loads(CliRunner().invoke(hmtop, ["advise", "--json", trace]).stdout)
    changes = {change["key"]: change["value"] for change in advice["changes"]}
    assert changes["hive.optimize.sort.dynamic.partition.threshold"] == "1"


@pytest.mark.parametrize(("name", "side"), [("hive-collect-set-17", "map"), ("hive-hot-list-8", "reduce")])
def test_what_has_an_end_gets_a_larger_heap(name, side):
    trace = str(RECORDINGS / "mapreduce" / "tuning" / f"{name}.jsonl.gz")
    advice = json.loads(CliRunner().invoke(hmtop, ["advise", "--json", trace]).stdout)
    assert f"mapreduce.{side}.java.opts" in [change["key"] for change in advice["changes"]]
