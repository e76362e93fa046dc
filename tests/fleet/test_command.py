"""`hmtop fleet`: its outputs, and logs of every kind and in every condition."""

import csv
import gzip
import io
import json
import re
import shutil
from pathlib import Path

import pytest
import zstandard

from hmtop.engines.mapreduce.saved.jhist import history_events
from tests.engines.spark.material import answer, run
from tests.fleet.made import DAY, ERRORS, FIRST_NIGHT

TESTS = Path(__file__).parents[1]
CASES = TESTS / "diagnosis" / "cases"
HOSTILE = "=cmd() <script>x</script> \x1b[2J password=CANARY"


@pytest.fixture
def fleet(logs):
    logs.nights("fine", 1024, [450] * 3)
    logs.nights("roomy", 4096, [200] * 3)
    logs.nights("vast", 16384, [200] * 3, plugin=False)
    logs.nights("growing", 2048, range(600, 1500, 200))
    logs.add("dying", 2048, 2000, ending="heap")
    logs.add("running", ending="open")
    return logs


def test_jobs_are_ranked_worst_first_in_every_output(fleet, tmp_path):
    order = ["dying", "growing", "vast", "roomy", "fine", "running"]
    states = ["failing", "at-risk", "oversized", "oversized", "ok", "unknown"]
    assert [(name, job["state"]) for name, job in fleet.jobs().items()] == [*zip(order, states, strict=True)]
    rows = [*csv.DictReader(io.StringIO(run("fleet", fleet.path, "--csv").stdout))]
    assert ([row["name"] for row in rows], rows[1]["forecast_runs"]) == (order, "3")
    result = run("fleet", fleet.path, "--html", tmp_path / "fleet.html")
    assert [line.split()[0] for line in result.stdout.partition("\nJOB")[2].splitlines()[1:7]] == order
    assert (result.exit_code, (tmp_path / "fleet.html").read_text().count("<figure>")) == (1, 6)
    assert "--conf spark.executor.memory=4g  (was 2g)" in result.stdout


def test_the_exit_code_is_0_where_nothing_is_wrong_and_2_with_nothing_to_judge(logs):
    assert run("fleet", logs.path).exit_code == 2
    (logs.path / "application_1_9").write_bytes(b"\0\1\2")
    result = run("fleet", logs.path, "--json")
    assert (result.exit_code, result.stdout, "application_1_9" in result.stderr) == (2, "", True)
    logs.add("etl")
    assert run("fleet", logs.path).exit_code == 0


@pytest.mark.parametrize("price", ["0.5", "$0.50", "0,5 €"])
def test_a_price_shows_money(logs, price):
    logs.add("etl")
    job = logs.jobs("--price", price)["etl"]
    assert (job["cost"], job["wasted_cost"]) == (job["gb_hours"] / 2, job["wasted_gb_hours"] / 2)
    assert "WASTED COST" in run("fleet", logs.path, "--price", price).stdout


@pytest.mark.parametrize("option", [("--price", "-1"), ("--group", "("), ("--since", "soon"), ("--screen",)])
def test_bad_usage_is_refused(fleet, option):
    result = run("fleet", fleet.path, *option)
    assert (result.exit_code, result.stdout) == (2, "")


def test_since_and_group(fleet):
    assert {
        name: job["runs"] for name, job in fleet.jobs("--since", (FIRST_NIGHT + 3 * DAY) // 1000).items()
    } == {"growing": 2}
    assert fleet.jobs("--group", "ing$")["ing"]["runs"] == 7


@pytest.mark.parametrize(
    ("stated", "program"),
    [
        ({"script": "--files a.py,b.py s3://code/v7/load.py --rules c.py"}, "load.py"),
        ({"script": "/jobs/sales/main.py"}, "sales/main.py"),
        ({"script": "--class com.example.Load load-1.2.jar"}, "com.example.Load"),
        ({"script": "--class org.apache.spark.deploy.PythonRunner --primary-py-file load.py"}, "load.py"),
        ({"script": "-f /sql/load.sql"}, "load.sql"),
        ({"script": "", "conf": {"spark.databricks.clusterUsageTags.clusterName": "job-81-run-5"}}, "job-81"),
    ],
)
def test_a_shells_runs_are_named_after_their_program(logs, stated, program):
    logs.add("pyspark-shell", **stated)
    assert [*logs.jobs()] == [f"pyspark-shell ({program})"]


def test_a_name_stays_text_and_a_secret_goes_nowhere(logs, tmp_path, cache_file):
    secrets = {
        "spark.executor.extraJavaOptions": "-Dx=CANARY -Xss1m",
        "spark.hadoop.fs.s3a.secret.key": "CANARY",
    }
    logs.add(HOSTILE, 2048, 2000, ending="heap", conf=secrets, script="etl.py --token CANARY.py")
    page = tmp_path / "page.html"
    table, rows = run("fleet", logs.path, "--html", page).stdout, run("fleet", logs.path, "--csv").stdout
    assert "\x1b" not in table + rows and "\n'=cmd" in rows and "<script>" not in page.read_text()
    assert "CANARY" not in table + rows + page.read_text() + cache_file.read_text(errors="replace")


def test_a_damaged_or_unfinished_log_is_named_and_stops_nothing(logs):
    logs.nights("etl", 8192, [200] * 3)
    cut, broken = logs.add("etl"), logs.add("etl")
    cut.write_bytes(zstandard.compress(cut.read_bytes())[:-30])
    broken.write_text(broken.read_text().replace('{"Event": "SparkListenerJobStart"', "{oops"))
    (empty := logs.path / "application_2_1").touch()
    (logs.path / "README").write_text("Spark writes here.")
    unfinished = logs.add("etl", ending="open")
    report = answer("fleet", logs.path)
    assert {each["log"] for each in report["problems"]} == {*map(str, (cut, broken, empty, unfinished))}
    assert (report["logs"], report["ignored"]) == (7, [str(logs.path / "README")])
    assert report["jobs"][0]["state"] == "oversized" and "4 of 7 logs" in run("fleet", logs.path).stdout


def test_rolled_packed_copied_and_archived_logs_are_each_one_run(logs, tmp_path):
    paths = [logs.add("etl", 8192, live) for live in range(200, 260, 10)]

    def figures(place):
        (job,) = answer("fleet", place)["jobs"]
        return job | {"history": [each | {"log": ""} for each in job["history"]]}

    expected, lines = figures(logs.path), paths[0].read_bytes().splitlines(keepends=True)
    (rolled := logs.path / "eventlog_v2_application_1_7").mkdir()
    (rolled / "appstatus_application_1_7").touch()
    for number, part in enumerate((lines[:4], lines[4:]), 1):
        (rolled / f"events_{number}_application_1_7.zstd").write_bytes(zstandard.compress(b"".join(part)))
    paths[0].unlink()
    (logs.path / "copy.gz").write_bytes(gzip.compress(paths[1].read_bytes()))
    Path(f"{paths[2]}.inprogress").write_text("".join(paths[2].read_text().splitlines(keepends=True)[:5]))
    assert figures(logs.path) == figures(shutil.make_archive(tmp_path / "all", "zip", logs.path)) == expected


@pytest.mark.parametrize("case", ["broadcast", "collect", "collect-list", "off-heap", "python-limit"])
def test_a_real_death_gets_the_changes_that_advise_gives(case):
    (job,) = answer("fleet", log := CASES / case / "events.zstd")["jobs"]
    alone = answer("advise", log)
    assert (job["state"], job["cause"]) == ("failing", alone["diagnoses"][0]["cause"])
    assert job["changes"] == alone["changes"]


@pytest.mark.parametrize("case", ["brief-peak", "stopped-halfway", "pandas-group"])
def test_a_real_run_that_only_looks_oversized_is_not_shrunk(case):
    (job,) = answer("fleet", CASES / case / "events.zstd")["jobs"]
    assert job["changes"] == []


def test_real_nights_of_a_job_that_died_one_that_grows_and_one_with_a_spike():
    died, growing, spiky = answer("fleet", Path(__file__).with_name("nights.tar.xz"))["jobs"]
    assert [(job["name"], job["state"]) for job in (died, growing, spiky)] == [
        *(("top_customer", "failing"), ("known_users", "at-risk"), ("month_end", "oversized"))
    ]
    assert growing["forecast"]["low"] <= 2 <= growing["forecast"]["high"]  # it died two nights later
    assert 8 * 2**30 - spiky["changes"][0]["saves"] > 1.2 * max(run["used"] for run in spiky["history"])


def test_a_history_is_a_run_with_estimates_alone():
    (job,) = answer("fleet", TESTS / "formats" / "fixtures" / "history")["jobs"]
    assert (job["engine"], job["runs"], job["changes"]) == ("mapreduce", 1, [])
    assert job["gb_hours"] > 0 and job["history"][0]["need"] > 0


def test_a_history_that_died_is_raised_as_advise_raises_it(logs):
    history = next((TESTS / "formats" / "fixtures" / "history").glob("*.jhist"))
    events = [*history_events(history.read_bytes(), "")]
    attempt = next(fields for kind, fields in events if kind == "REDUCE_ATTEMPT_STARTED")
    death = {
        "attemptId": attempt["attemptId"],
        "finishTime": attempt["startTime"] + 1000,
        "error": ERRORS["heap"],
    }
    told = [*(each for each in events if each[0] in ("JOB_SUBMITTED", "JOB_INITED"))]
    told += [("REDUCE_ATTEMPT_STARTED", attempt), ("REDUCE_ATTEMPT_FAILED", death), ("JOB_FAILED", {})]
    lines = (json.dumps({"type": kind, "event": {"a": fields}}) for kind, fields in told)
    (logs.path / history.name).write_text("\n".join(["Avro-Json", "{}", *lines]))
    shutil.copy(next(history.parent.glob("*.xml")), logs.path)
    ((name, job),) = logs.jobs().items()
    assert (job["state"], job["changes"]) == (
        "failing",
        answer("advise", "--history", logs.path / history.name)["changes"],
    )
    assert answer("fleet", logs.path)["cached"] == 0  # its options are not all switches and numbers
    assert "-Dmapreduce.reduce.memory.mb=" in run("advise", logs.path, "--job", name, "--flags").stdout


def test_the_traces_of_one_run_are_one_run(tmp_path):
    trace = Path(__file__).parents[2] / "hmtop" / "demo" / "recording.jsonl.gz"
    alone = answer("fleet", trace)["jobs"]
    dead = {task["job_name"] for task in answer("check", trace)["tasks"] if task["ending"] == "out-of-memory"}
    assert dead and dead <= {job["name"] for job in alone if job["state"] == "failing"}
    twice = answer("fleet", trace, shutil.copy(trace, tmp_path))["jobs"]
    assert [(job["runs"], job["gb_hours"]) for job in twice] == [(1, job["gb_hours"]) for job in alone]


def test_other_peoples_histories(real_files):
    report = json.loads(run("fleet", real_files / "jhist", "--json").stdout)
    assert sum(job["runs"] for job in report["jobs"]) >= 6 and not any(job["flags"] for job in report["jobs"])


def test_a_failed_run_whose_container_was_full_died_of_that():
    (job,) = answer("fleet", TESTS / "engines/spark/fixtures/code-large-group.zstd")["jobs"]
    assert (job["deaths"], job["cause"]) == (1, "python-workers")
    assert [change["key"] for change in job["changes"]] == ["spark.executor.memoryOverhead"]


def test_a_jobs_chart_has_a_scale_on_which_its_size_lies(logs, tmp_path):
    logs.nights("etl", 2048, [600, 700])
    run("fleet", logs.path, "--html", page := tmp_path / "page.html")
    chart = page.read_text().partition("</figcaption>")[2]
    ticks = {label: y for y, label in re.findall(r'"grid" d="M46 (\d+)H1000"/><text[^>]+>(\w+)<', chart)}
    assert [*ticks][1:] == ["512M", "1024M", "1536M", "2048M"]
    assert re.search(rf'"maximum" d="M[\d.]+ {ticks["2048M"]}h', chart)
