"""The operator, the line and the cure in code, from the event logs of real jobs."""

import gzip
import json
import re

import pytest
import zstandard

from hmtop.diagnosis.tracebacks import failed_call
from hmtop.engines.spark.call_sites import call_site
from hmtop.inputs import lines
from tests.diagnosis.test_cases import CASES
from tests.engines.spark.material import FIXTURES, answer, events_of, run, written


def flagged(path):
    (task,) = (task for task in answer("check", path)["tasks"] if task["flagged"])
    return task


def plain(name):
    return [event for event in events_of(name) if not event["Event"].startswith("hmtop")]


def edited(folder, events, old, new):
    text = json.dumps(events)
    assert re.search(old, text)
    return written(folder, json.loads(re.sub(old, new, text)))


@pytest.mark.parametrize("plugin", [True, False])
@pytest.mark.parametrize(
    ("name", "cause", "operator", "line", "example"),
    [
        ("set-after-join", "hot-key", "ObjectHashAggregate collect_set(url) by user", 78, '"user", "salt"'),
        ("whole-window", "hot-key", "Window collect_list(url) by user", 93, "rowsBetween"),
        ("hash-join", "hot-key", "ShuffledHashJoin Inner by user", 100, 'hint("merge")'),
        ("two-hints", "broadcast", "BroadcastExchange by page", 56, 'join(other, "page")'),
        ("not-in", "broadcast", "BroadcastExchange", 65, "left_anti"),
        ("wide-parquet", "file-readers", "Scan parquet", 108, ""),
    ],
)
def test_a_death_names_its_operator_and_line(name, cause, operator, line, example, plugin, tmp_path):
    task = flagged(FIXTURES / f"code-{name}.zstd" if plugin else written(tmp_path, plain(f"code-{name}")))
    code = task["code"]
    assert (task["cause"], code["operator_detail"], code["call_site"]) == (cause, operator, f"jobs.py:{line}")
    assert [each["text"].startswith(operator) for each in code["plan"] if each["mark"] == "blamed"] == [True]
    assert example in "\n".join(task["example"])
    assert task["next_step"].startswith("Change: --conf") == (not example)


@pytest.mark.parametrize(
    ("file", "operator", "site"),
    [
        ("collect/events.zstd", "collect", "3_topandas.py:6"),
        ("collect/console.txt.gz", "collect", "3_topandas.py:6"),
        ("collect/run.jsonl.gz", "collect", None),
        ("broadcast/events.zstd", "BroadcastExchange", None),
        ("broadcast/console.txt.gz", "BroadcastExchange", "6_broadcast.py:6"),
        ("broadcast/run.jsonl.gz", "BroadcastExchange", None),
        ("collect-list/events.zstd", "ObjectHashAggregate", None),
        ("collect-list/run.jsonl.gz", "ObjectHashAggregate", None),
    ],
)
def test_every_kind_of_evidence_names_what_it_can(file, operator, site):
    task = flagged(CASES / file)
    assert (task["code"]["operator"], task["code"]["call_site"]) == (operator, site)
    assert task["example"] and answer("advise", CASES / file)["needs_code_change"]


def test_a_tracebacks_line_is_imported_so_that_every_command_has_it(tmp_path):
    console = CASES / "broadcast/console.txt.gz"
    run("import", console, "-o", trace := tmp_path / "run.jsonl")
    for command in ("check", "advise", "explain"):
        assert all("6_broadcast.py:6" in run(command, path).stdout for path in (console, trace))
    assert "F.broadcast" not in trace.read_text()


def failure_at(file, line, error):
    frames = (file, line, "<module>"), ("/p/pyspark/sql/a.py", 1, "save"), ("/p/py4j/java_gateway.py", 2, "f")
    calls = "".join('  File "{}", line {}, in {}\n'.format(*frame) for frame in frames)
    return f"Traceback (most recent call last):\n{calls}{error}\n"


def test_a_traceback_that_was_caught_or_that_followed_the_death_is_not_its_line(tmp_path):
    caught = failure_at("a.py", 3, "AnalysisException")
    later = failure_at("a.py", 9, "py4j.protocol.Py4JNetworkError")
    console = gzip.decompress((CASES / "broadcast/console.txt.gz").read_bytes()).decode()
    (path := tmp_path / "console.txt").write_text(caught + console + later)
    assert flagged(path)["code"]["call_site"] == "6_broadcast.py:6"
    assert (failed_call(caught), failed_call(caught, any_error=True)) == ("", "save at a.py:3")


def test_a_job_that_is_installed_as_a_package_has_its_line():
    text = failure_at("/v/site-packages/shop/etl.py", 4, "java.lang.OutOfMemoryError")
    assert call_site(failed_call(text)) == ("save", "etl.py:4")


def test_an_rdd_job_gets_its_stage_and_call_site():
    code = flagged(FIXTURES / "cores-35.zstd")["code"]
    assert (code["operator"], code["stage"], code["call_site"]) == (None, 0, "Faulty.java:29")


@pytest.mark.parametrize("command", ["advise", "explain", "check"])
def test_the_cure_in_code_comes_before_the_setting(command):
    printed = run(command, FIXTURES / "code-set-after-join.zstd").stdout
    assert printed.index("jobs.py:78") < printed.index("No setting") < printed.index("spark.executor.memory")


def test_of_two_operators_that_may_be_to_blame_neither_is(tmp_path):
    events = plain("code-whole-window")
    text = "Window [sum(amount#3) windowspecdefinition(day#1) AS s#9], [day#1]"
    second = f'"nodeName": "Window", "simpleString": "{text}'
    code = flagged(edited(tmp_path, events, r'"nodeName": "Sort", "simpleString": "[^"]*', second))["code"]
    assert (code["operator"], code["call_site"]) == (None, "jobs.py:93")
    assert sorted(code["candidates"]) == ["Window collect_list(url) by user", "Window sum(amount) by day"]
    assert {each["mark"] for each in code["plan"]} == {"", "stage", "candidate"}


@pytest.mark.parametrize(
    ("command", "example"),
    [
        ("--class etl.Main etl.jar", 'expr("pmod(hash(url), 64)")'),
        (("--class SparkSQLCLIDriver"), "GROUP BY user"),
        ("SparkSubmit report.R --day 1", "GROUP BY user"),
        ("--class org.apache.spark.deploy.PythonRunner", "F.hash"),
    ],
)
def test_the_example_is_in_the_jobs_language(command, example, tmp_path):
    path = edited(tmp_path, plain("code-set-after-join"), r'(?<="sun.java.command": ")[^"]*', command)
    assert example in "\n".join(flagged(path)["example"])


def test_no_literal_reaches_a_report_or_a_trace_and_names_stay_text(tmp_path):
    events = plain("code-set-after-join")
    for event in events:
        if "description" in event:
            event["description"] = "<b>nightly</b> CREATE TABLE t OPTIONS (password 'CANARY')"
    quoting = r"\1 Filter (token#7 = CANARY) jdbc:x://u:CANARY@h [concat(a#1, CANARY)#4]"
    path = edited(tmp_path, events, r'("simpleString": "[^"]*)', quoting)
    run("import", path, "-o", tmp_path / "run.jsonl")
    printed = run("check", tmp_path / "run.jsonl", "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert "CANARY" not in printed + page + (tmp_path / "run.jsonl").read_text()
    assert "&lt;b&gt;nightly" in page
    assert re.search(r'class="blamed">▶ +ObjectHashAggregate', page) and ">stage 2</text>" in page


def test_a_plan_too_long_to_read_leaves_its_query_and_line(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "LONG_LINE", 1 << 20)
    with zstandard.open(CASES / "collect/events.zstd", "rt") as log:
        text = log.read().replace(
            '"physicalPlanDescription":"', '"physicalPlanDescription":"' + "x" * (5 << 20)
        )
    (path := tmp_path / "log").write_text(text)
    task = flagged(path)
    assert (task["code"]["query"], task["code"]["call_site"]) == (
        0,
        "3_topandas.py:6",
    )


@pytest.mark.parametrize("plan", ["7", '{"nodeName": 3}', '{"nodeName": "", "children": [{}]}'])
def test_a_plan_of_another_shape_stops_nothing(plan, tmp_path):
    events = plain("code-set-after-join")
    for event in events:
        event |= {"sparkPlanInfo": json.loads(plan)} if "sparkPlanInfo" in event else {}
    task = flagged(written(tmp_path, events))
    assert (task["cause"], task["code"]["call_site"]) == ("hot-key", "jobs.py:78")


def test_a_driver_that_dies_in_a_stage_of_very_many_tasks(tmp_path):
    with zstandard.open(CASES / "failed-job/events.zstd", "rt") as log:
        events = [json.loads(line) for line in log]
    for event in events:
        if event["Event"] == "SparkListenerStageSubmitted":
            event["Stage Info"]["Number of Tasks"] = 2_000_000
        elif "Exception" in event.get("Job Result", ()):
            event["Job Result"]["Exception"]["Message"] = "java.lang.OutOfMemoryError: Java heap space"
    task = flagged(edited(tmp_path, events, r'"spark.master": "[^"]*', '"spark.master": "yarn'))
    assert (task["cause"], task["example"]) == ("many-splits", ["df = df.coalesce(1000)"])


@pytest.mark.parametrize(
    ("short", "stack", "site"),
    [
        ("collect at /jobs/a b/job.py:41", "", ("collect", "job.py:41")),
        ("toPandas at C:\\jobs\\job.py:7", "", ("toPandas", "job.py:7")),
        ("collect at <command-42>:3", "", ("collect", "<command-42>:3")),
        ("save at NativeMethodAccessorImpl.java:0", "", ("save", "")),
        ("$anonfun$withThreadLocalCaptured$1 at FutureTask.java:264", "", ("", "")),
        ("collect at /usr/lib/spark/python/lib/pyspark.zip/pyspark/pandas/frame.py:9", "", ("collect", "")),
        (
            "collect at KMeans.scala:300",
            "org.apache.spark.rdd.RDD.collect(RDD.scala:1)\norg.apache.spark.ml.KMeans.fit(KMeans.scala:300)\n"
            "com.shop.Train$.main(Train.scala:12)",
            ("KMeans", "Train.scala:12"),
        ),
        (
            "nightly load",
            "org.apache.spark.sql.Dataset.count(Dataset.scala:1)\nEtl.main(Etl.java:5)",
            ("count", "Etl.java:5"),
        ),
    ],
)
def test_a_call_site_is_the_users_own_line_or_none(short, stack, site):
    assert call_site(short, stack) == site


def test_a_death_that_proves_no_lack_of_memory_has_a_place_and_blames_no_operator(tmp_path):
    events = plain("code-whole-window")
    text = re.sub(
        r"exited with code 52|java.lang.OutOfMemoryError", "exited with code 137", json.dumps(events)
    )
    (found, *_) = answer("advise", written(tmp_path, json.loads(text)))["diagnoses"]
    assert (found["cause"], found["code"]["operator"], found["code"]["call_site"]) == (
        "unproven",
        None,
        "jobs.py:93",
    )


@pytest.mark.parametrize(
    ("name", "cause", "operator", "first", "example"),
    [
        ("large-limit", "top-n", "TakeOrderedAndProject", "topKSortFallbackThreshold=100000", ""),
        ("one-result", "collected-results", "toLocalIterator", "executor.memory=3g", "write.parquet"),
        ("exact-quantile", "collected-results", "approxQuantile", "executor.memory=1536m", ""),
        ("open-writers", "file-writers", "Execute InsertInto", "maxConcurrentOutputFileWriters=0", ""),
    ],
)
def test_what_spark_itself_holds_is_not_taken_for_a_leak(name, cause, operator, first, example, tmp_path):
    for path in (FIXTURES / f"code-{name}.zstd", written(tmp_path, plain(f"code-{name}"))):
        task = flagged(path)
        assert task["cause"] == cause and task["code"]["operator"].startswith(operator)
        assert task["changes"][0]["typed"].endswith(first)
        assert example in "".join(task["example"]) and bool(task["example"]) == bool(example)


def test_a_small_limit_is_not_blamed_for_the_last_row_that_it_copied(tmp_path):
    task = flagged(edited(tmp_path, plain("code-large-limit"), "limit=5000000", "limit=50"))
    assert task["cause"] == "heap-full"


def test_a_driver_that_fills_at_once_with_a_list_is_told_to_read_it_from_storage():
    task = flagged(FIXTURES / "code-from-a-list.zstd")
    assert (task["executor"], task["cause"]) == ("driver", "driver-data")
