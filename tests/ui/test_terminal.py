"""The real program in a real terminal, watching a real JVM."""

import re
import signal
import subprocess
import sys

import psutil
import pytest

from tests.jvms import Jvms, has_ended, wait_for
from tests.ui.tmux import HMTOP, Terminal

REPORT = 'echo "exit $?"; [ "$(stty -g)" = "$before" ] && echo restored || echo raw; sleep 300'


@pytest.fixture(scope="module")
def jvm(java):
    with Jvms() as jvms:
        yield jvms.start("-XX:+UseSerialGC").do("hold 40", "gc")


def watching(jvm, environment="", **options):
    return Terminal(
        f"before=$(stty -g); {environment} {HMTOP} --pid {jvm.pid} --interval 0.2; {REPORT}", **options
    )


def program(terminal):
    return psutil.Process(int(terminal.ask("#{pane_pid}"))).children()[0]


def assert_restored(terminal, code):
    terminal.until(f"exit {code}\nrestored")
    assert terminal.ask("#{alternate_on} #{mouse_any_flag} #{cursor_flag}") == "0 0 1"
    assert "Traceback" not in terminal.text


def test_watching_recording_shrinking_and_quitting(jvm, tmp_path):
    with watching(jvm, cwd=tmp_path) as terminal:
        terminal.until("committed")
        terminal.press("/jq", "Enter")  # in one burst, as a paste or a slow link delivers them
        terminal.until("Nothing matches")
        terminal.press("Escape")
        terminal.until("Puppet")
        terminal.press("r", "run.jsonl", "Enter")
        terminal.until("● rec")
        wait_for(lambda: '"sample"' in (tmp_path / "run.jsonl").read_text())
        terminal.resize(20, 5)
        terminal.until("q quit")
        terminal.resize(80, 24)
        terminal.until("committed")
        terminal.press("q")
        assert_restored(terminal, 0)
    with Terminal(f"{HMTOP} replay - < run.jsonl", cwd=tmp_path) as terminal:
        terminal.until("space play")
        terminal.press("v")
        terminal.until("░░ live")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_gives_the_terminal_back(jvm, number):
    with watching(jvm) as terminal:
        terminal.until("Puppet")
        program(terminal).send_signal(number)
        assert_restored(terminal, 128 + number)


def test_it_ends_when_the_terminal_goes_away(jvm):
    with watching(jvm) as terminal:
        terminal.until("committed")
        process = program(terminal)
    try:
        wait_for(lambda: has_ended(process))
    finally:
        if process.is_running():
            process.kill()


def test_no_color_sends_no_colour_and_still_marks_the_selection(jvm):
    with watching(jvm, "NO_COLOR=1") as terminal:
        terminal.until("committed")
        codes = {code for run in re.findall(r"\x1b\[([\d;]*)m", terminal.coloured) for code in run.split(";")}
        assert codes <= {"0", "1", "2", "4", "7", "39", "49"}
        terminal.until("▸ Puppet")
        terminal.press("C-c")
        assert_restored(terminal, 0)


def test_without_a_terminal_it_names_the_commands_for_scripts():
    result = subprocess.run(
        [sys.executable, "-m", "hmtop"], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert (result.returncode, "hmtop ps" in result.stderr, "\x1b" in result.stderr) == (2, True, False)
