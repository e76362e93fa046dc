import json
import os
import subprocess
import sys

import pytest

from hmtop.text import MIB
from tests.sources.staged import ATTEMPT, job_xml, start_task

CONTRACT = {
    "pid",
    "attempt",
    "kind",
    "phase",
    "source",
    "new_used",
    "old_used",
    "rss",
    "live_low",
    "live_high",
}
CONTRACT |= {"predicted_resident", "predicted_peak", "verdict", "reason"}


def hmtop(*arguments, python=()):
    command = [sys.executable, *python, "-m", "hmtop", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_ps_exits_0_on_an_over_task_and_obeys_overrides(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml({"io.sort.mb": "20", "mapreduce.job.name": "a\u202e[b]\nc"}))
    puppet = start_task(jvms, tmp_path).do("thread SpillThread", "array 100", "gc")

    result = hmtop("ps", "--pid", puppet.pid, "--json")
    (task,) = json.loads(result.stdout)["tasks"]
    assert result.returncode == 0
    assert task.keys() >= CONTRACT
    assert (task["attempt"], task["verdict"], task["source"]) == (ATTEMPT, "over", "perf")
    assert task["live_low"] <= 103 * MIB and task["live_high"] >= 100 * MIB

    _, row = hmtop("ps", "--pid", puppet.pid, "-D", "mapreduce.task.io.sort.mb=100").stdout.splitlines()
    assert row.endswith("ok")
    assert "a\ufffd[b] c" in row


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ps", "--pid", os.getpid()], "not a JVM"),
        (["ps", "--pid", 2**22 + 1], "no such process"),
        (["ps", "--interval", "fast"], "not a positive duration"),
        (["ps", "--conf", "missing.xml"], "missing.xml"),
        (["--all", "ps"], "after the command"),
        ([], "terminal"),
    ],
)
def test_bad_usage_is_a_message_and_exit_2(arguments, words):
    result = hmtop(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
    assert "Traceback" not in result.stderr


def heavy_imports(*arguments):
    imported = {
        line.split("|")[-1].strip() for line in hmtop(*arguments, python=["-Ximporttime"]).stderr.splitlines()
    }
    assert "click" in imported
    return imported & {"textual", "rich", "jpype", "numpy", "httpx"}


@pytest.mark.parametrize("arguments", [["--help"], ["ps", "--pid", 2**22 + 1], ["record", "--help"]])
def test_quick_commands_import_nothing_heavy(arguments):
    assert not heavy_imports(*arguments)


def test_nor_does_ps_for_a_task(jvms, tmp_path):
    """One of our own: another job on this machine may have a log that is large enough for NumPy."""
    (tmp_path / "job.xml").write_text(job_xml({}))
    assert not heavy_imports("ps", "--pid", start_task(jvms, tmp_path).pid)


def test_shell_completion_offers_commands():
    env = os.environ | {"_HMTOP_COMPLETE": "bash_complete", "COMP_WORDS": "hmtop re", "COMP_CWORD": "1"}
    output = subprocess.check_output([sys.executable, "-m", "hmtop"], env=env, text=True)
    assert output.split() == ["plain,record", "plain,replay"]
