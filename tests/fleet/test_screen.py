"""The Jobs screen, in a real terminal."""

import re

import pytest

from tests.engines.spark.material import FIXTURES
from tests.jvms import wait_for
from tests.ui.tmux import HMTOP, Terminal


def test_it_sorts_filters_charts_and_opens_a_run_in_replay(logs):
    logs.nights("growing", 2048, range(600, 1500, 200))
    logs.nights("[b]roomy", 8192, [200] * 3)
    logs.add("dying", 2048, 2000, ending="heap")

    def listed():
        return re.findall(r"^[▸ ] (\S+) +[▲◆▽]", terminal.text, re.M)

    with Terminal(f"{HMTOP} fleet {logs.path} --screen; echo exit $?; read line") as terminal:
        terminal.until("memory=4g")
        wait_for(lambda: listed() == ["dying", "growing", "[b]roomy"])
        terminal.press("s")
        terminal.until("WASTED↓")
        terminal.until("held 200M")
        wait_for(lambda: listed()[:1] == ["[b]roomy"])
        terminal.press("/")
        terminal.until("Filter")
        terminal.press("at-risk", "Enter")
        terminal.until("will fill its 2048M heap")
        terminal.until("need      1400M")
        wait_for(lambda: listed() == ["growing"])
        terminal.press("Enter")
        terminal.until("OUTCOME")
        terminal.press("Down", "Enter")
        terminal.until("exec-1")
        terminal.press("q")
        terminal.until("▸ 2026-03-04")
        terminal.press("Escape")
        terminal.until("STATE")
        terminal.press("q")
        terminal.until("exit 1")


@pytest.mark.parametrize(("size", "example"), [((80, 24), False), ((120, 40), True)])
def test_the_cure_in_code_stands_above_the_setting_that_buys_time(size, example):
    with Terminal(f"{HMTOP} fleet {FIXTURES / 'code-set-after-join.zstd'} --screen", size) as terminal:
        terminal.until("run by run")
        wait_for(lambda: re.search(r"change +No setting splits.*meanwhile --conf", terminal.text, re.S))
        assert ("df.groupBy" in terminal.text) == example
