import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.formats.histogram import MAX_BYTES
from hmtop.text import MIB
from tests.sources import attaching
from tests.sources.attaching import LOOPBACK_STUBS, as_root, listening, litter, start_agent
from tests.sources.staged import ATTEMPT, job_xml, start_task

SAVED = Path(__file__).parents[2] / "formats" / "fixtures" / "jmap"


@pytest.fixture(autouse=True)
def brief_sampling(monkeypatch):
    monkeypatch.setattr("hmtop.cli.commands.heap_live._INTERVAL", 0.05)
    monkeypatch.setattr("hmtop.cli.commands.heap_live._RATE_SECONDS", 0.2)


def heap(*arguments):
    return CliRunner().invoke(hmtop, ["heap", *map(str, arguments)], catch_exceptions=False)


def record(*arguments):
    result = heap(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def complaint(*arguments):
    result = heap(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def start_mapper(jvms, folder, container):
    settings = {"io.sort.mb": "40", "mapreduce.job.reduces": "1", "mapreduce.map.memory.mb": str(container)}
    (folder / "job.xml").write_text(job_xml(settings))
    return start_task(jvms, folder, "-Xms256m").do("thread SpillThread", "array 40", "hold 60", "direct 4")


def test_by_default_nothing_is_collected_and_nothing_is_left_behind(jvms, tmp_path):
    pid = start_mapper(jvms, tmp_path, 1024).pid
    found = record(pid, "--again", 0.1)
    assert (found["attempt"], found["forced"], found["full_count"]) == (ATTEMPT, False, 0)
    assert found["main_class"] == "Puppet$Hoard"
    assert (found["classes"][0]["bytes"], found["classes"][0]["growth"]) == (60 * MIB, 0)
    assert found["parts"]["sort_buffer"]["low"] == found["parts"]["sort_buffer"]["predicted"] == 40 * MIB
    assert found["direct"] >= 4 * MIB
    assert found["stacks"][0]["frames"][0].startswith("Puppet.main(")
    assert None not in [found[key] for key in ("allocation_rate", "metaspace", "threads", "unexplained_rss")]
    assert not listening(pid) + litter(pid)


def test_confirm_warns_then_settles_it_and_starts_no_agent_in_a_full_container(jvms, tmp_path):
    result = heap(start_mapper(jvms, tmp_path, 160).pid, "--confirm")
    assert "pauses the JVM" in result.stderr
    for text in ("over: ", "Puppet$Hoard is user code's largest class: 60M", "1 full", "direct needs JMX"):
        assert text in result.stdout


def test_a_remote_heap_needs_a_login_that_may_write(jvms, tmp_path):
    puppet = jvms.start(LOOPBACK_STUBS).do("hold 10")
    address = start_agent(puppet, tmp_path, access="readonly")
    assert "`readwrite`" in complaint("--jmx", address, "--jmx-credentials", tmp_path / "password")
    (tmp_path / "wrong").write_text(f"{attaching.USER} hunter2")
    refused = complaint("--jmx", address, "--jmx-credentials", tmp_path / "wrong")
    assert f"{address}: the JMX agent refused the login" in refused
    assert "hunter2" not in refused


def test_a_process_that_is_no_jvm_is_refused():
    assert "not a JVM" in complaint(os.getpid())


def test_a_stopped_jvm_is_a_message(jvms):
    pid = jvms.start().pid
    with attaching.stopped(pid):
        assert "it is stopped" in complaint(pid)


@pytest.mark.parametrize("version", [8, 25])
def test_a_dump_is_private_and_never_replaces_a_file(jvms, tmp_path, version):
    pid, path = jvms.start(version=version).do("array 5").pid, tmp_path / "my heap.hprof"
    assert record(pid, "--dump", path) == {"path": str(path), "bytes": path.stat().st_size}
    assert path.read_bytes().startswith(b"JAVA PROFILE")
    assert (path.stat().st_size > 5 * MIB, path.stat().st_mode & 0o077) == (True, 0)
    assert "already exists" in complaint(pid, "--dump", path)
    assert "folder that exists" in complaint(pid, "--dump", tmp_path / "no" / "heap.hprof")


def test_a_dump_that_might_fill_the_disk_is_not_begun(jvms, tmp_path, monkeypatch):
    pid, usage = jvms.start().do("array 100").pid, shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=400 * MIB))
    assert "400M is free" in complaint(pid, "--dump", tmp_path / "heap.hprof")
    assert not list(tmp_path.iterdir())


@as_root
def test_a_dump_is_written_as_the_tasks_user_and_in_its_own_folders(jvms, tmp_path):
    assert "Permission denied" in complaint(attaching.start_as_nobody(jvms).pid, "--dump", tmp_path / "a")
    _, contained = attaching.start_in_container(jvms)
    assert "container does not have this folder" in complaint(contained, "--dump", "/tmp/contained.hprof")


def test_a_saved_mapper_is_arranged_by_the_settings_given():
    found = record("--file", SAVED / "mapper-live.txt", "--live")
    assert (found["main_class"], found["total"], found["pid"]) == ("hmtop.jobs.LeakedRecord", 215548600, None)
    assert found["parts"]["sort_buffer"]["low"] == 100 * MIB
    assert found["parts"]["user"]["low"] == pytest.approx(92928000 + 3566264, abs=4 * MIB)
    smaller = record("--file", SAVED / "mapper-live.txt", "--live", "-D", "io.sort.mb=50")
    assert smaller["parts"]["sort_buffer"]["low"] == 50 * MIB


def test_a_saved_reducer_shows_the_segments_that_it_kept():
    keep = "mapreduce.reduce.input.buffer.percent=0.6"
    parts = record("--file", SAVED / "reducer-live.txt", "--live", "-D", keep)["parts"]
    assert 48 * MIB < parts["segments"]["low"] < 60 * MIB
    assert parts["user"]["high"] < 5 * MIB


def test_two_files_show_growth():
    text = heap("--file", SAVED / "mapper-all.txt", "--file", SAVED / "mapper-live.txt", "--top", 3).stdout
    assert "LeakedRecord is user code's largest class: 89M, +2.3M." in text
    assert "GROWTH" in text
    assert "java.lang.String" not in text


def test_a_file_of_no_task_has_no_predictions(real_files):
    found = record("--file", real_files / "jmap" / "no-modules-histo.txt")
    assert (found["total"], found["classes"][0]["name"]) == (6011024, "char[]")
    assert [part["predicted"] for part in found["parts"].values()] == [None, None]


def test_a_class_name_stays_text_and_a_missing_total_is_mentioned(tmp_path):
    (tmp_path / "histo").write_text("1: 5 9000000 my.\x1b[2J[bold]Row\n")
    result = heap("--file", tmp_path / "histo")
    assert "my.\ufffd[2J[bold]Row" in result.stdout
    assert "no Total line" in result.stderr


def test_bad_files(tmp_path):
    assert "No such file" in complaint("--file", tmp_path / "histo")
    (tmp_path / "histo").write_bytes(b"JAVA PROFILE 1.0.2\0\xff")
    assert "--dump FILE" in complaint("--file", tmp_path / "histo")
    (tmp_path / "histo").write_bytes(b"\x7fELF\xff")
    assert "jmap -histo" in complaint("--file", tmp_path / "histo")
    os.truncate(tmp_path / "histo", MAX_BYTES + 1)
    assert "limit of 32M" in complaint("--file", tmp_path / "histo")
    assert "not text" in complaint("--file", "/dev/zero")


@pytest.mark.parametrize(
    "arguments", ["", "1 --file a", "--file a --confirm", "1 --live", "1 --dump a --confirm"]
)
def test_flags_that_do_not_go_together(arguments):
    assert "Usage" in complaint(*arguments.split())
