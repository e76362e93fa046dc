import os
import subprocess

import pytest

from hmtop import paths
from tests.analyzer.dumps import dump_shapes

pytestmark = pytest.mark.slow


def make(*goals):
    options = [
        f"--jobs={os.cpu_count()}",
        "BUILD=build/address",
        "SANITIZE=address,undefined",
        "CFLAGS=-O1 -g1 -Werror",
    ]
    done = subprocess.run(
        ["make", "--silent", *options, *goals], cwd=paths.adapter("hprof"), capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_dominators_match_their_definition_under_the_sanitizers():
    assert make("check") == "ok\n"


@pytest.mark.jvm
def test_damaged_dumps_upset_no_sanitizer(tmp_path):
    dump_shapes(tmp_path / "real.hprof", nested=100, workers=1, soft=0)
    assert make("fuzz", "ROUNDS=3000") == "ok\n"
    assert make("fuzz", "ROUNDS=15", f"SEED_DUMP={tmp_path}/real.hprof") == "ok\n"
