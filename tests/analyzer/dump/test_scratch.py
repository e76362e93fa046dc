import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmtop.analyzer.dump.declarations import Limit
from hmtop.analyzer.dump.findings import read_dump
from hmtop.cli import hmtop
from hmtop.text import KIB
from tests.analyzer.dumps import dump_shapes


@pytest.fixture(scope="module")
def dump(java, tmp_path_factory):
    path = tmp_path_factory.mktemp("dumps") / "a.hprof"
    dump_shapes(path, table=20_000, shared=100, local=100, workers=3, soft=1, web=3000)
    return path


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


def heap(dump):
    return CliRunner().invoke(hmtop, ["heap", "--file", str(dump), "--json"], catch_exceptions=False)


def leave_little_memory(monkeypatch):
    monkeypatch.setattr("hmtop.analyzer.dump.graph.LIMIT", Limit(least=256 * KIB))


def files_open_in(folder):
    links = (os.path.realpath(path) for path in Path("/proc/self/fd").iterdir())
    return [link for link in links if link.startswith(str(folder))]


def test_spilling_is_announced_once_and_changes_no_result(dump, folder, monkeypatch):
    roomy = heap(dump)
    leave_little_memory(monkeypatch)
    tight = heap(dump)
    assert (roomy.stderr, tight.stdout) == ("", roomy.stdout)
    assert tight.stderr == f"hmtop: Spilling to a temporary file in {folder}, to save memory.\n"


def test_the_file_never_has_a_name_and_is_closed(dump, folder, monkeypatch):
    leave_little_memory(monkeypatch)
    seen = []
    read_dump(dump, notify=lambda _: seen.append((len(files_open_in(folder)), [*folder.iterdir()])))
    assert seen == [(1, [])]
    assert not files_open_in(folder)


def test_a_full_disk_is_named_with_the_remedy(dump, folder, monkeypatch):
    leave_little_memory(monkeypatch)
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: Path("/dev/full").open("r+b"))  # noqa: SIM115
    refused = heap(dump)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert f"a.hprof: cannot spill to a temporary file in {folder}: the disk is full" in refused.stderr
    assert "Set TMPDIR" in refused.stderr


def test_a_missing_folder_matters_only_once_it_is_needed(dump, folder, monkeypatch):
    folder.rmdir()
    assert heap(dump).exit_code == 0
    leave_little_memory(monkeypatch)
    assert f"{folder}: No such file or directory" in heap(dump).stderr
