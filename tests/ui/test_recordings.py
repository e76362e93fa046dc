"""The screen over the real monitor, on recordings of real tasks."""

import pytest

from hmtop.cli.commands.demo import RECORDING
from hmtop.feeds.replay import ReplayFeed
from hmtop.model.assumptions import Assumptions
from tests.ui.harness import screen


async def loaded(shown):
    await shown.until(lambda: shown.viewer.frame.status.loading is None)
    await shown.settle()


async def test_the_demo_s_leak_is_found_by_its_alert_and_was_not_flagged_a_step_before():
    with ReplayFeed([RECORDING], Assumptions()) as feed:
        async with screen(feed, size=(140, 40)) as shown:
            await loaded(shown)
            await shown.press(*"/leak m_", "enter", "a")
            await shown.finish_actions()
            task = shown.viewer.selected
            assert (task.job_name, task.state) == ("leak", "running")
            assert task.alerts[0].code in shown.line("▸")
            assert task.reason in shown.words
            assert "╌╌ resident" in shown.text
            await shown.press("left")
            assert shown.viewer.selected.key == task.key
            assert "!" not in shown.line("▸")


async def test_every_tab_draws_each_stretch_of_the_demo():
    with ReplayFeed([RECORDING], Assumptions()) as feed:
        async with screen(feed) as shown:
            await loaded(shown)
            await shown.press("0")
            for _ in range(4):
                await shown.press(*".....]", *"23451v")
                assert shown.viewer.selected.name in shown.line("▸")
                assert "committed" in shown.text


@pytest.mark.parametrize("case", ["map-init-oom", "map-spill-oom", "shuffle-oom"])
async def test_a_real_failure_opens_on_how_it_died_and_what_to_do(real_files, case):
    with ReplayFeed([real_files / "oomcases" / case], Assumptions()) as feed:
        async with screen(feed) as shown:
            await loaded(shown)
            assert " OOM " in shown.line("▸")
            await shown.press("enter")
            assert shown.viewer.selected.diagnosis.next_step in shown.words
