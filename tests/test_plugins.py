"""tests/signals.py and tests/skips.py, in a run of their own."""

import os
import subprocess
import sys
from pathlib import Path

SUITE = """
import os, signal, subprocess, pytest

@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_a_child_and_not_the_run(number):
    os.kill(os.getpid(), number)
    assert subprocess.call(["sh", "-c", f"kill -{number} $$"]) == -number

@pytest.mark.parametrize("reason", ["no tmux", "no JDK", "no JDK"])
def test_skips(reason):
    pytest.skip(reason)
"""


def test_a_run_that_ignores_signals_passes_and_ends_with_its_skips(tmp_path):
    (tmp_path / "test_it.py").write_text(SUITE)
    ignoring = ["sh", "-c", 'trap "" HUP INT; exec "$@"', "sh"]
    command = [*ignoring, sys.executable, "-m", "pytest", "-q", "-p", "tests.signals", "-p", "tests.skips"]
    environment = {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment["PYTEST_ADDOPTS"] = ""
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
    *lines, totals = done.stdout.splitlines()
    assert totals.startswith("2 passed, 3 skipped")
    assert lines[-4:] == ["2 tests: no JDK", "    test_it.py (2)", "1 test: no tmux", "    test_it.py (1)"]
