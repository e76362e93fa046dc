"""A full disk leaves the old file whole, and no part of a new one."""

import resource

import pytest

from tests.commands import running
from tests.inputs.forms import FORMATS, TESTS

TRACE = TESTS / "trace" / "version1.jsonl.gz"
OLD = (FORMATS / "profile" / "version1.json").read_bytes()


@pytest.mark.parametrize(
    ("args", "room"),
    [
        (["check", TRACE, "--html", "old.html"], 100),
        (["fit", TRACE, "-o", "old.html"], 100),
        (["record", "--yarn", "off", "--duration", "0.1", "--overwrite", "-o", "old.html"], 10),
        (["import", FORMATS / "gclog" / "17-g1.log", "-o", "new.jsonl"], 100),
    ],
    ids=["page", "profile", "recording", "import"],
)
def test_a_full_disk(tmp_path, args, room):
    (tmp_path / "old.html").write_bytes(OLD)
    with running(
        *args, cwd=tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    ) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "File too large" in errors) == (2, True), errors
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old.html": OLD}
