"""Three Hadoop 1.2.1 tasks that died of OutOfMemoryError, through the command that a user would run."""

import json

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop


def check(path):
    result = CliRunner().invoke(hmtop, ["check", "--json", str(path)], catch_exceptions=False)
    (task,) = json.loads(result.stdout)["tasks"]
    assert result.exit_code == 1
    return task, {alert["code"]: alert["at"] for alert in task["alerts"]}


@pytest.mark.parametrize(
    ("case", "causes"),
    [
        ("map-init-oom", {"sort-buffer"}),
        ("map-spill-oom", {"user-objects", "accumulation"}),
        ("shuffle-oom", {"shuffle-segments"}),
    ],
)
def test_the_true_cause_is_named(real_files, tmp_path, case, causes):
    folder, trace = real_files / "oomcases" / case, tmp_path / "trace.jsonl"
    task, alerts = check(folder)
    assert task["cause"] in causes and "out-of-memory" in alerts

    files = {"--jstat": "jstat.txt", "--gc-log": "stdout", "--syslog": "syslog", "--conf": "job.xml"}
    named = [word for flag, name in files.items() for word in (flag, str(folder / name))]
    assert CliRunner().invoke(hmtop, ["import", *named, "-o", str(trace)]).exit_code == 0
    imported, same_alerts = check(trace)
    assert (imported["cause"], same_alerts) == (task["cause"], alerts)


def test_user_objects_are_flagged_in_the_first_half_of_the_tasks_life(real_files):
    _, alerts = check(real_files / "oomcases" / "map-spill-oom")
    assert alerts["over-resident"] < alerts["out-of-memory"] / 2
