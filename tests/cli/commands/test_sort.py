import functools
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.errors import HmtopError
from hmtop.vmstream import keyfile, library
from tests.commands import on_terminal, running
from tests.vmstream.keys import assert_sorted_pairs, keys_of, pairs_of

KEYS = keys_of("uniform", 2_500_001)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    KEYS.tofile("in")
    (tmp_path / "out").write_text("earlier")
    return tmp_path


def sort(*args):
    return CliRunner().invoke(hmtop, ["sort", *args])


@functools.cache
def sorted_keys():
    return np.sort(KEYS)


def is_sorted(path):
    return np.array_equal(np.fromfile(path, "<u8"), sorted_keys())


def assert_untouched(folder):
    assert sorted(path.name for path in folder.iterdir()) == ["in", "out"]
    assert (folder / "out").read_text() == "earlier"


@pytest.mark.parametrize("target", ["new", "out", "in"])
def test_sorts_a_file(folder, target):
    result = sort("in", target, "--threads", "2")
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.startswith(f"{target}: 2,500,001 keys sorted in ")
    assert is_sorted(target)
    assert {path.name for path in folder.iterdir()} == {"in", "out", target}


def test_sorts_pairs(folder):
    pairs_of(KEYS).tofile("in")
    assert "2,500,001 pairs" in sort("in", "out", "--pairs").stderr
    assert_sorted_pairs(np.fromfile("out", "<u8").reshape(-1, 2), KEYS)


def test_an_empty_file(folder):
    (folder / "in").write_bytes(b"")
    assert sort("in", "out").exit_code == 0
    assert (folder / "out").read_bytes() == b""


def test_keeps_the_link_and_the_mode_of_what_it_replaces(folder):
    (folder / "out").chmod(0o640)
    (folder / "link").symlink_to("out")
    assert sort("in", "link").exit_code == 0
    assert is_sorted("out") and (folder / "link").is_symlink()
    assert (folder / "out").stat().st_mode & 0o777 == 0o640


def test_writes_to_a_pipe(folder):
    with running("sort", "in", "/dev/stdout", text=False) as process:
        assert process.communicate()[0] == np.sort(KEYS).tobytes()


def test_shows_progress_on_a_terminal(folder):
    with on_terminal("sort", "in", "out") as terminal:
        terminal.expect(r"(?s)reading.*sorting.*writing[^\n]*100%.*2,500,001 keys sorted")
    assert is_sorted("out")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing", "out"], "missing: No such file"),
        ([".", "out"], ".: not a regular file"),
        (["out", "new"], "out: its 7 bytes are not a multiple of 8. Give it raw"),
        (["in", "out", "--pairs"], "in: its 20,000,008 bytes are not a multiple of 16"),
        (["in", "missing/out"], "missing/out: No such file or directory. Name a file in a writable folder"),
        (["in", "."], ".: Is a directory"),
        (["in", "out", "--threads", "0"], "--threads"),
    ],
)
def test_bad_input(folder, args, message):
    result = sort(*args)
    assert result.exit_code == 2 and message in result.stderr
    assert_untouched(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("rows", [1, 5000])
def test_text_is_refused_and_left_as_it_was(folder, encoding, rows):
    text = ("id,price\r\n" + "7,café 19.99\r\n" * rows).encode(encoding)
    Path("prices.csv").write_bytes(
        text := text.ljust(-(-len(text) // 8) * 8) if "16" not in encoding else text
    )
    result = sort("prices.csv", "prices.csv")
    assert (result.exit_code, "it is text" in result.stderr) == (2, True)
    assert Path("prices.csv").read_bytes() == text


@pytest.mark.parametrize(
    "keys", [[10, 32, 44], [65279, *range(999)], np.frombuffer(b"zurich01geneva02", "<u8")]
)
def test_keys_that_look_a_little_like_text_are_sorted(folder, keys):
    np.array(keys, "<u8").tofile("keys")
    assert sort("keys", "keys").exit_code == 0
    assert np.fromfile("keys", "<u8").tolist() == sorted(keys)


def test_sorts_a_npy_file_and_says_as_what(folder):
    np.save("keys.npy", [2.5, np.nan, -1.0])
    assert sort("keys.npy", "keys.npy").stderr.endswith("s, as float64\n")
    assert np.array_equal(np.load("keys.npy"), [-1.0, 2.5, np.nan], equal_nan=True)


def test_the_type_of_a_raw_file(folder):
    assert sort("in", "out", "--type", "INT64").exit_code == 0
    assert np.array_equal(np.fromfile("out", "<i8"), np.sort(KEYS.view(np.int64)))


def test_refuses_a_file_larger_than_memory(folder):
    os.truncate("in", 2**43)
    result = sort("in", "out")
    assert result.exit_code == 2 and "of memory, and the " in result.stderr
    assert_untouched(folder)


@pytest.mark.parametrize(
    ("limit", "amount", "length", "message"),
    [
        (
            resource.RLIMIT_FSIZE,
            2**20,
            KEYS.nbytes,
            "out: File too large. Write it where there is room for 19M",
        ),
        (resource.RLIMIT_AS, 2**28, 2**28, "in: the system refused"),
    ],
)
def test_a_failure_midway_leaves_nothing(folder, limit, amount, length, message):
    os.truncate("in", length)
    with running(
        "sort", "in", "out", preexec_fn=lambda: resource.setrlimit(limit, (amount, amount))
    ) as process:
        assert message in process.communicate()[1]
        assert process.returncode == 2
    assert_untouched(folder)


@pytest.mark.parametrize("nameless", [True, False])
@pytest.mark.parametrize("stage", ["reading", "sorting", "writing"])
def test_an_interruption_leaves_nothing(folder, monkeypatch, stage, nameless):
    def interrupt(now, share):
        if now == stage and share:
            raise KeyboardInterrupt

    if not nameless:
        monkeypatch.setattr(os, "O_TMPFILE", 0)  # as on NFS, the open fails
    with pytest.raises(KeyboardInterrupt):
        keyfile.sort_file(folder / "in", folder / "out", 1, False, interrupt)
    assert_untouched(folder)
    assert sort("in", "out").exit_code == 0 and is_sorted("out")


def test_sigkill_while_writing_leaves_nothing(folder):
    program = (
        "import os, pathlib; from hmtop.vmstream.keyfile import sort_file\n"
        "kill = lambda stage, share: stage == 'writing' and share and os.kill(os.getpid(), 9)\n"
        "sort_file(pathlib.Path('in'), pathlib.Path('out'), 1, False, kill)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert_untouched(folder)


@pytest.mark.parametrize("length", [8, KEYS.nbytes + 8])
def test_an_input_that_changes_size(folder, length):
    with pytest.raises(HmtopError, match="its size changed"):
        keyfile.sort_file(folder / "in", folder / "out", 1, False, lambda *_: os.truncate("in", length))
    assert_untouched(folder)


def test_off_linux_it_says_so(folder, monkeypatch):
    library.load.cache_clear()
    monkeypatch.setattr(sys, "platform", "darwin")
    result = sort("in", "out")
    assert result.exit_code == 2 and "Run it on 64-bit Linux" in result.stderr
