"""One new file, in a copy of the package, is all that a cause takes."""

import os
import shutil
import subprocess
import sys

import hmtop
from tests.diagnosis.samples import NAMED
from tests.docs import ROOT

RULE = '''
from hmtop.diagnosis.cures import Set
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.model.key import Key


class TileCache(Rule):
    """The cache of map tiles has no bound.

    Evidence: A stack that loads a tile.
    Cures: Keep fewer.
    """

    summary, frames = "Tiles filled the heap.", (Frame(r"geo\\.Tiles\\.load", encloses=True),)
    cures = (Set(Key("geo.tiles.kept", "int"), "Bounds the cache.", "500"),)
'''
SHOW = """
import contextlib, sys
from hmtop.cli import hmtop
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.ui.tasks.evidence import paragraphs
from tests.generated_pages import causes

commands = ["explain syslog", "check syslog --html page", "check syslog --json", "advise syslog"]
for words in [*commands, "predict --counters console"]:
    with contextlib.suppress(SystemExit):
        hmtop(words.split())
    print("\\f")
print(open("page").read(), "\\f", paragraphs(load(["syslog"], Assumptions()).snapshot().tasks[0], False),
"\\f")
print(causes())
"""


def test_it_shows_in_every_command_on_the_screen_and_in_the_manual(tmp_path):
    shutil.copytree(hmtop.__path__[0], tmp_path / "hmtop")
    (tmp_path / "hmtop/diagnosis/causes/tile_cache.py").write_text(RULE)
    log = NAMED["mapreduce: sort buffer"].replace(
        "Java heap space\n", "Java heap space\n\tat geo.Tiles.load(T.java:1)\n"
    )
    (tmp_path / "syslog").write_text(log)
    failed = "Task Id : attempt_1_0001_m_000000_0, Status : FAILED\n"
    (tmp_path / "console").write_text(f"{failed}{log}Counters: 1\n\tLaunched map tasks=4\n")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    done = subprocess.run(
        [sys.executable, "-c", SHOW], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    *shown, manual = done.stdout.split("\f")
    assert ["geo.tiles.kept=500" in each for each in shown] == [True] * 7, done.stderr
    assert (
        "### `tile-cache`\n\nThe cache of map tiles has no bound.\n*Evidence:* A stack that loads" in manual
    )
