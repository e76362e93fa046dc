"""Python workers. The fixtures are real event logs of a 1g executor with two cores, less their metrics."""

import json
import re

import pytest

from hmtop.diagnosis.tracebacks import site_before
from hmtop.engines.spark.plugin.logged import EVENT
from hmtop.sizes import parse_size
from hmtop.text import GIB, MIB
from tests.engines.spark.material import FIXTURES, answer, events_of, run, written

OVERHEAD, BATCH = "spark.executor.memoryOverhead", "spark.sql.execution.arrow.maxRecordsPerBatch"


def executor_in(path):
    return next(task for task in answer("check", path)["tasks"] if task["executor"] == "0")


def with_settings(name, **settings):
    events = events_of(f"python-{name}")
    properties = next(event["Spark Properties"] for event in events if "Spark Properties" in event)
    properties |= {f"spark.{key.replace('_', '.')}": value for key, value in settings.items()}
    return events


def with_heap(name, megabytes, **settings):
    events = with_settings(name, executor_memory=f"{megabytes}m", **settings)
    for event in events:
        event.pop("Maximum Onheap Memory", None)
        for batch in event.get("hmtopBatches", ()):
            batch.get("jvm", {}).update(xmx=megabytes * MIB, oldMax=megabytes * MIB)
    return events


def with_growth(events, change):
    for batch in (batch for event in events if event["Event"] == EVENT for batch in event["hmtopBatches"]):
        if "python" in batch:
            batch["python"] = change(batch["python"])
    return events


@pytest.mark.parametrize(
    ("name", "kind", "site", "first", "in_code"),
    [
        ("group", "group", "features at jobs.py:7", OVERHEAD, True),
        ("batch", "batch", "similar at jobs.py:15", BATCH, False),
        ("model", "model", "score at jobs.py:24", OVERHEAD, False),
        ("leak", "leak", "remember at jobs.py:33", OVERHEAD, True),
        ("rdd-leak", "leak", "keep at jobs.py:40", OVERHEAD, True),
        ("iterator-model", "model", "predict at jobs.py:58", OVERHEAD, False),
        ("partition", "partition", "gather at jobs.py:46", OVERHEAD, True),
        ("wide-rows", "batch", None, BATCH, False),
    ],
)
def test_each_kind_has_its_line_and_its_cure_and_none_gets_heap(name, kind, site, first, in_code):
    task = executor_in(FIXTURES / f"python-{name}.zstd")
    assert (task["flagged"], task["cause"], task["cause_kind"]) == (True, "python-workers", kind)
    assert task["code"]["python"] == site and 0.9 * GIB < task["max_python"] < 2 * GIB
    assert (task["changes"][0]["key"], bool(task["example"])) == (first, in_code)
    assert "spark.executor.memory" not in [change["key"] for change in task["changes"]]


@pytest.mark.parametrize("name", ["group", "batch", "model", "leak"])
def test_with_room_for_it_the_same_run_is_blamed_for_nothing(tmp_path, name):
    task = executor_in(written(tmp_path, with_settings(name, executor_memoryOverhead="2g")))
    assert (task["flagged"], task["cause"], task["code"]) == (False, None, None)


def test_a_healthy_udf_job_is_measured_with_its_driver_and_blamed_for_nothing():
    tasks = answer("check", FIXTURES / "python-healthy.zstd")["tasks"]
    assert {task["executor"]: task["max_python"] // MIB for task in tasks} == {"0": 307, "driver": 120}
    assert {(task["flagged"], task["cause"], task["code"]) for task in tasks} == {(False, None, None)}


def test_copies_of_a_model_are_cured_by_fewer_cores_where_one_fits(tmp_path):
    events = with_heap("model", 512, executor_memoryOverhead="700m")
    change = executor_in(written(tmp_path, events))["changes"][0]
    assert (change["key"], change["value"]) == ("spark.executor.cores", "1")


def test_a_large_worker_that_fitted_is_named_but_not_flagged_and_keeps_its_room(tmp_path):
    path = written(tmp_path, with_settings("group", executor_memoryOverhead="1250m"))
    task = executor_in(path)
    assert (task["flagged"], task["code"]["python"]) == (False, "features at jobs.py:7")
    assert "features at jobs.py:7" in run("check", path).stdout
    assert answer("advise", path)["changes"] == []


def test_a_smaller_heap_leaves_the_workers_their_room(tmp_path):
    path = written(tmp_path, with_heap("batch", 8192, master="k8s://cluster"))
    sizes = {each["key"]: parse_size(each["value"], MIB) for each in answer("advise", path)["changes"]}
    assert sizes["spark.executor.memory"] < GIB and sizes[OVERHEAD] > 2 * executor_in(path)["max_python"]


@pytest.mark.parametrize(
    ("name", "kind", "site"),
    [
        ("killed-worker", "leak", "hoard at jobs.py:74"),
        ("killed-executor", "group", "explode at jobs.py:81"),
        ("refused", "group", "pairs at jobs.py:87"),
    ],
)
def test_a_worker_that_is_killed_or_refused_is_still_named(name, kind, site):
    task = executor_in(FIXTURES / f"python-{name}.zstd")
    assert (task["flagged"], task["cause_kind"], task["code"]["python"]) == (True, kind, site)


def test_without_the_plugin_the_traceback_gives_the_line_and_the_size_to_allow(tmp_path):
    events = [event for event in events_of("python-refused") if event["Event"] != EVENT]
    task = executor_in(written(tmp_path, events))
    assert (task["code"]["python"], task["max_python"]) == ("pairs at jobs.py:87", None)
    assert task["changes"][0]["key"] == "spark.executor.pyspark.memory"
    assert parse_size(task["changes"][0]["value"], MIB) > 2 * 3 * GIB


@pytest.mark.parametrize(("megabytes", "flagged"), [(1500, True), (300, False)])
def test_without_the_plugin_sparks_own_reading_of_python_counts(tmp_path, megabytes, flagged):
    events = [event for event in events_of("python-batch") if event["Event"] != EVENT]
    peaks = {"JVMHeapMemory": 90, "ProcessTreeJVMRSSMemory": 400, "ProcessTreePythonRSSMemory": megabytes}
    first = next(event for event in events if event["Event"] == "SparkListenerTaskEnd")
    first["Task Executor Metrics"] |= {name: amount * MIB for name, amount in peaks.items()}
    task = executor_in(written(tmp_path, events))
    assert (task["max_python"], task["flagged"]) == (megabytes * MIB, flagged)
    assert task["cause_kind"] == ("batch" if flagged else None)


def test_on_kubernetes_the_limit_is_the_container(tmp_path):
    task = executor_in(written(tmp_path, with_settings("batch", master="k8s://cluster")))
    assert "of its 1408M container" in task["alerts"][0]["message"] and task["cause_kind"] == "batch"


def test_many_bare_workers_raise_no_alert_where_nothing_limits_them(tmp_path):
    events = with_growth(events_of("python-model"), lambda text: re.sub(r'"rise":\d+', '"rise":9000', text))
    assert not executor_in(written(tmp_path, events))["flagged"]


@pytest.mark.parametrize("text", ["", "[1]", '{"peak":-1}', '{"peak":"x"}', "[" * 2000])
def test_a_damaged_growth_is_passed_over(tmp_path, text):
    task = executor_in(written(tmp_path, with_growth(events_of("python-leak"), lambda _: text)))
    assert task["max_python"] > GIB and task["code"] is None


def test_a_site_stays_text_on_the_page_that_draws_python(tmp_path):
    hostile = json.dumps("<script>\x1b[2J at a.py:1")
    events = with_growth(
        events_of("python-leak"), lambda text: text.replace('"remember at jobs.py:33"', hostile)
    )
    printed = run("check", written(tmp_path, events), "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert "\x1b" not in printed and "<script>" not in page and page.count('<path class="python"') >= 2


def traceback_of(*frames):
    lines = (f'  File "{path}", line 7, in {function}\n    f("hunter2")\n' for path, function in frames)
    return f"Traceback (most recent call last):\n{''.join(lines)}MemoryError"


SPARK = ("/opt/spark/python/lib/pyspark.zip/pyspark/worker.py", "main")
PANDAS = ("/usr/lib/python3.9/site-packages/pandas/core/frame.py", "merge")


@pytest.mark.parametrize(
    ("frames", "site"),
    [
        ([SPARK, ("/jobs/a.py", "f"), PANDAS, ("pyarrow/table.pxi", "pyarrow.lib.x")], "f at a.py:7"),
        (
            [SPARK, ("a.py", "f"), ("./deps.zip/b.py", "g"), ("/usr/lib/python3.9/copy.py", "c")],
            "g at b.py:7",
        ),
        ([SPARK, ("a.py", "f"), ("a.py", "<listcomp>")], "f at a.py:7"),
        ([SPARK, ("<command-42>", "f"), ("<string>", "__init__")], "f at <command-42>:7"),
        ([SPARK, ("/v/site-packages/shop/a.py", "f"), ("/v/site-packages/yaml/b.py", "g")], "f at a.py:7"),
        ([SPARK, PANDAS], None),
    ],
)
def test_the_users_frame_is_found_among_those_of_libraries(frames, site):
    text = traceback_of(("driver.py", "<module>")) + "\n" + traceback_of(*frames)
    assert site_before(text, text.rindex("MemoryError")) == site


def test_a_pasted_memory_error_names_the_line_and_asks_for_what_was_refused(tmp_path):
    text = traceback_of(SPARK, ("/jobs/a.py", "widen"), PANDAS).replace("MemoryError", "")
    text += "numpy.core._exceptions._ArrayMemoryError: Unable to allocate 3.00 GiB for an array"
    (tmp_path / "error").write_text(f"Lost task 0.0 in stage 1.0 (TID 1) (node1 executor 1): {text}")
    found = answer("explain", tmp_path / "error", "-D", "spark.executor.pyspark.memory=1g")
    assert "widen at a.py:7" in json.dumps(found) and "hunter2" not in json.dumps(found)
    change = found["failures"][0]["changes"][0]
    assert (change["key"], change["value"]) == ("spark.executor.pyspark.memory", "7g")


@pytest.mark.parametrize(("megabytes", "named"), [(3000, True), (200, False)])
def test_a_large_program_in_a_client_is_named_and_not_flagged(tmp_path, megabytes, named):
    events = events_of("python-healthy")
    growth = {"peak": megabytes * MIB, "rise": megabytes * MIB, "site": "report at a.py:9", "driver": True}
    for batch in (batch for event in events for batch in event.get("hmtopBatches", ())):
        batch |= {"python": json.dumps(growth)} if batch["id"] == "driver" else {}
    result = run("check", written(tmp_path, events))
    assert (result.exit_code, "report at a.py:9" in result.stdout) == (0, named)


@pytest.mark.parametrize("master", ["yarn", "k8s://cluster", "spark://node1:7077"])
@pytest.mark.parametrize(
    ("name", "operator", "line"), [("cogroup", "FlatMapCoGroupsInPandas", None), ("rdd", None, "jobs.py:60")]
)
def test_a_kill_in_a_python_stage_gets_room_and_no_heap(tmp_path, name, operator, line, master):
    path = written(tmp_path, with_settings(f"killed-{name}", master=master))
    (found,) = answer("advise", path)["diagnoses"]
    assert (found["cause"], found["failure"], found["certain"]) == ("python-workers", "none", False)
    assert (found["code"]["operator"], found["code"]["call_site"]) == (operator, line)
    assert run("advise", "--flags", path).stdout.split() == ["--conf", f"{OVERHEAD}=1g"]


@pytest.mark.parametrize(
    ("options", "heap"),
    [("-XX:OnOutOfMemoryError='kill -9 %p' -Dpassword=hunter2", True), ("-Dpassword=hunter2", False)],
)
def test_only_where_a_full_heap_ends_in_that_kill_is_the_heap_raised_too(tmp_path, options, heap):
    events = with_settings("killed-cogroup", master="yarn", executor_defaultJavaOptions=options)
    advice = answer("advise", written(tmp_path, events))
    assert {each["key"] for each in advice["changes"]} == {OVERHEAD, *["spark.executor.memory"] * heap}
    assert "hunter2" not in json.dumps(advice)


def test_a_kill_in_a_stage_without_python_is_not_put_down_to_it(tmp_path):
    text = json.dumps(events_of("python-killed-cogroup")).replace("FlatMapCoGroupsInPandas", "Project")
    assert executor_in(written(tmp_path, json.loads(text)))["cause"] == "unproven"


@pytest.mark.parametrize(
    ("reason", "cause"),
    [("Command exited with code 52", "hot-key"), ("OversizedAllocationException", "arrow-batches")],
)
def test_a_group_that_the_jvm_cannot_hold_for_python_is_split_too(tmp_path, reason, cause):
    text = json.dumps(events_of("python-group-in-jvm")).replace("Command exited with code 52", reason)
    task = executor_in(written(tmp_path, json.loads(text)))
    assert (task["cause"], task["code"]["operator"]) == (cause, "FlatMapCoGroupsInPandas")
    assert "applyInPandas" in task["example"][0]
    assert BATCH not in [change["key"] for change in task["changes"]]


def test_arrow_s_direct_limit_is_raised_beside_the_options_that_spark_4_adds():
    (found,) = answer("advise", FIXTURES / "python-arrow-direct.zstd")["diagnoses"]
    assert [(each["step"], each["key"], each["value"]) for each in found["changes"][:2]] == [
        (1, BATCH, "2500"),
        (2, "spark.executor.defaultJavaOptions", "-XX:MaxDirectMemorySize=1024m"),
    ]


def test_a_standalone_executor_s_room_is_raised_from_what_its_factor_gives(tmp_path):
    events = with_settings("killed-rdd", executor_memoryOverheadFactor="4")
    next(each for each in events if "Spark Properties" in each)["Spark Properties"].pop(OVERHEAD)
    change = executor_in(written(tmp_path, events))["changes"][0]
    assert (change["key"], change["was"], change["value"]) == (OVERHEAD, "2g", "4g")
