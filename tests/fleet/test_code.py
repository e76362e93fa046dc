"""The fleet tells of a job what `check` tells of its run, and the cure in code first."""

import csv
import html
import io
import re
from pathlib import Path

import pytest

from tests.engines.spark.material import FIXTURES, answer, run

CASES = Path(__file__).parents[1] / "diagnosis" / "cases"
RECORDINGS = Path(__file__).parents[1] / "recordings" / "spark" / "tuning"


@pytest.mark.parametrize("case", ["broadcast", "collect", "collect-list", "stream-state"])
def test_every_output_leads_with_the_cure_in_code(case, logs, tmp_path):
    (logs.path / "events.zstd").write_bytes((CASES / case / "events.zstd").read_bytes())
    (task,) = (each for each in answer("check", logs.path)["tasks"] if each["flagged"])
    ((name, job),) = logs.jobs().items()
    assert task["next_step"].startswith(job["code_change"])
    assert (job["code"], job["example"]) == (task["code"], task["example"])
    (row,) = csv.DictReader(io.StringIO(rows := run("fleet", logs.path, "--csv").stdout))
    assert row["code_change"] == job["code_change"] and task["code"]["operator"] in row["where"]
    assert rows.index("code_change") < rows.index("flags")
    table = run("fleet", logs.path, "--html", page := tmp_path / "page.html").stdout
    advised = run("advise", logs.path, "--job", name).stdout
    flags = run("advise", logs.path, "--job", name, "--flags")
    for text in (table, html.unescape(page.read_text()), advised, flags.stderr + flags.stdout):
        before, _, after = " ".join(text.split()).partition(job["code_change"])
        assert "spark." not in before and job["code_change"] not in after
        assert re.search(f"{re.escape(job['example'][0])}.*(meanwhile|buy time).*--conf", after)
    assert f"{job['cause']}, fix the code" in table


def test_a_setting_that_cures_is_a_change():
    log = FIXTURES / "code-wide-parquet.zstd"
    (job,) = answer("fleet", log)["jobs"]
    table = run("fleet", log).stdout
    assert (job["code_change"], job["example"]) == (None, [])
    assert "change  --conf" in table and "meanwhile" not in table and "fix the code" not in table


@pytest.mark.parametrize(
    "log",
    [RECORDINGS / "udf-leak.jsonl.gz", RECORDINGS / "hoard.jsonl.gz", CASES / "stream-state/run.jsonl.gz"],
)
def test_a_run_that_was_last_seen_at_its_limit_is_at_risk(log):
    (task,) = (each for each in answer("check", log)["tasks"] if each["flagged"])
    (job,) = answer("fleet", log)["jobs"]
    assert (job["state"], job["cause"], job["deaths"]) == ("at-risk", task["cause"], 0)
    assert job["changes"][0] == task["changes"][0]


def test_one_that_came_through_is_ok_and_says_how_close_it_was():
    (job,) = answer("fleet", FIXTURES / "python-leak.zstd")["jobs"]
    assert job["state"] == "ok" and "came close to a limit, and lived. Python held" in " ".join(job["notes"])


def test_deaths_are_counted_for_what_ran_out(logs):
    logs.add("etl", 4096, 2500, ending="container")
    logs.add("etl", 4096, 4000, ending="heap")
    assert "ran out of heap (spark), in 1 of 2 runs" in run("fleet", logs.path).stdout
