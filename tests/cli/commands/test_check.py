import csv
import io
import json
import os

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from tests.commands import running
from tests.recorded import END, HEALTHY, LEAKING, REDUCER, VERSION_1, copy_of, recorded, saved

HOSTILE = "=cmd|'/c x'!A0 <script>alert(1)</script> \x1b]0;owned\x07 [red]"
DAY = 86400


def check(*args):
    return CliRunner().invoke(hmtop, ["check", *map(str, args)], catch_exceptions=False)


def tasks(*args):
    return {task["attempt"]: task for task in json.loads(check(*args, "--json").stdout)["tasks"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two nodes' daemons: job 1 on one, and a day later job 2 on the other."""
    folder = tmp_path_factory.mktemp("daemons")
    for number, name in ((1, "Nightly Join"), (2, HOSTILE)):
        (folder / f"node{number}").mkdir()
        events = copy_of(recorded(), number, (number - 1) * DAY, f"node{number}", job_name=name)
        path = saved(folder / f"node{number}" / "night.jsonl.gz", events)
        os.utime(path, (events[-1].t, events[-1].t))
    (folder / "notes.txt").write_text("not a trace")
    return folder


def test_a_version_1_trace_gives_the_documented_json():
    found = tasks(VERSION_1)
    leak, healthy = found[LEAKING], found[HEALTHY]
    assert set(found) == {HEALTHY, LEAKING, REDUCER}
    assert (leak["pid"], leak["kind"], leak["verdict"], leak["cause"]) == (
        6395,
        "map",
        "over",
        "accumulation",
    )
    assert (healthy["verdict"], healthy["cause"], healthy["alerts"]) == ("ok", None, [])
    samples = [event for event in recorded() if "/6395/" in event.jvm and hasattr(event, "old_used")]
    assert (leak["samples"], leak["max_old_used"]) == (len(samples), max(s.old_used or 0 for s in samples))
    alerts = {alert["code"]: alert for alert in leak["alerts"]}
    assert alerts["out-of-memory"]["at"] == pytest.approx(105.6, abs=0.2)
    assert "GC overhead limit" in alerts["out-of-memory"]["message"]
    mapping = next(phase for phase in leak["phases"] if phase["phase"] == "map_spill")
    assert mapping["live_low"] > 2 * mapping["predicted_resident"] > 200 << 20


def test_the_exit_code_says_whether_a_selected_task_is_flagged():
    assert check(VERSION_1).exit_code == 1
    assert check(VERSION_1, "--attempt", "m_000000").exit_code == 0


def test_the_table_is_grouped_by_job_with_the_worst_first(folder):
    lines = check(folder).stdout.splitlines()
    headings = [line.split()[0] for line in lines if line.startswith(("job_", "  m_", "  r_"))]
    assert headings[:2] == ["job_1798219644819_0001", "m_000001_0"]
    assert (headings[4][-4:], headings[5], len(headings)) == ("0002", "m_000001_0", 8)
    assert "6 tasks, 2 flagged" in lines


def test_csv_has_one_row_a_task_and_agrees_with_json():
    rows = {row["attempt"]: row for row in csv.DictReader(io.StringIO(check(VERSION_1, "--csv").stdout))}
    for attempt, task in tasks(VERSION_1).items():
        assert (rows[attempt]["verdict"], int(rows[attempt]["samples"])) == (task["verdict"], task["samples"])
    assert "out-of-memory" in rows[LEAKING]["alerts"].split()
    assert int(rows[LEAKING]["map_spill_live_low"]) > int(rows[LEAKING]["map_spill_predicted_resident"])
    assert rows[LEAKING]["reduce_live_low"] == ""


@pytest.mark.parametrize(
    ("flags", "jobs", "number"),
    [
        (["--job", "nightly join"], {"0001"}, 3),
        (["--job", "application_1798219644819_0002"], {"0002"}, 3),
        (["--attempt", "R_000000"], {"0001", "0002"}, 2),
        (["--since", END + 60], {"0002"}, 3),
        (["--since", END - 5], {"0001", "0002"}, 5),
        (["--flagged", "--job", "0001"], {"0001"}, 1),
    ],
)
def test_filters(folder, flags, jobs, number):
    found = tasks(folder, *flags)
    assert ({task["job_id"][-4:] for task in found.values()}, len(found)) == (jobs, number)


def test_filters_that_match_nothing_say_so(folder):
    result = check(folder, "--job", "nothing")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "nothing matches" in result.stderr
    assert check(folder, "--job", "nothing", "--flagged").exit_code == 2


def test_a_recording_is_judged_again_under_other_settings():
    leak = tasks(VERSION_1, "-D", "io.sort.mb=340")[LEAKING]
    codes = [alert["code"] for alert in leak["alerts"]]
    assert "over-resident" not in codes
    assert "out-of-memory" in codes


def test_a_trace_given_twice_counts_once(tmp_path):
    assert tasks(VERSION_1, saved(tmp_path / "copy", recorded())) == tasks(VERSION_1)


def test_outside_text_stays_text(folder, tmp_path):
    table = check(folder, "--html", tmp_path / "r.html").stdout
    page = (tmp_path / "r.html").read_text()
    rows = list(csv.DictReader(io.StringIO(check(folder, "--csv").stdout)))
    assert "owned" in table
    assert not {"\x1b", "\x07"} & set(table + page + check(folder, "--json").stdout)
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert rows[-1]["job_name"].startswith("'=cmd")


def test_file_names_that_are_not_utf_8(tmp_path):
    log, other = (tmp_path / os.fsdecode(name) for name in (b"gc\xff", b"notes\xff"))
    log.write_text("1.0: [GC 9K->1K(99K), 0.1 secs]\n")
    other.write_text("no log")
    report = json.loads(check(log, other, "--json").stdout)
    assert (report["tasks"][0]["job_name"], len(report["warnings"])) == ("gc\ufffd", 1)


def test_reads_standard_input_and_needs_no_java():
    with running("check", "-", "--json", stdin=-1, text=False, env={"PATH": ""}) as process:
        output, _ = process.communicate(VERSION_1.read_bytes())
    assert (process.returncode, len(json.loads(output)["tasks"])) == (1, 3)


def test_a_container_log_folder_needs_no_import(real_files):
    folder = real_files / "oomcases" / "shuffle-oom"
    (task,) = tasks(folder).values()
    assert list(tasks(*folder.iterdir()).values()) == [task]
    assert (task["kind"], task["flagged"]) == ("reduce", True)


def test_one_bad_file_in_a_folder_is_a_warning(tmp_path):
    saved(tmp_path / "a.jsonl", recorded())
    (tmp_path / "b.jsonl.gz").touch()
    result = check(tmp_path, "--json")
    assert len(json.loads(result.stdout)["tasks"]) == 3
    assert "b.jsonl.gz: empty" in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "empty"), (b'{"format":"hmtop-trace","version":7}\n', "version 7")],
)
def test_bad_input_exits_2_with_the_file_and_the_cause(tmp_path, content, cause):
    path = tmp_path / "t.jsonl"
    if content is not None:
        path.write_bytes(content)
    result = check(VERSION_1, path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert str(path) in result.stderr
    assert cause in result.stderr


def test_the_page_is_never_written_over_a_trace(tmp_path):
    path = saved(tmp_path / "a.jsonl", recorded())
    assert check("--html", path, VERSION_1).exit_code == 2
    assert len(tasks(path)) == 3
