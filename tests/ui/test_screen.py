from pathlib import Path

import pytest

from hmtop.errors import HmtopError
from hmtop.ui.app import HmtopApp
from hmtop.ui.bindings import GENERAL_KEYS, NODE_KEYS, TIME_KEYS
from tests.ui.fixed import DONE, END, HEALTHY, LEAK, START, FixedFeed
from tests.ui.harness import screen


class Node(FixedFeed):
    def set_jmx(self, jvm, on):
        self.change(jmx=frozenset([jvm] if on else []))

    def record(self, path):
        if path and not path.parent.is_dir():
            raise HmtopError(path, "no such folder", "Make it")
        self.change(recording=path)


def recording(**status):
    return FixedFeed(HEALTHY, LEAK, mode="replay", following=False, **status)


async def test_pausing_holds_the_moment_while_sampling_goes_on():
    feed = FixedFeed(HEALTHY)
    async with screen(feed) as shown:
        await shown.press("space")
        feed.change()
        await shown.until("1:00 / 1:01")
        assert ("paused" in shown.lines[0], shown.viewer.frame.snapshot.t) == (True, END)
        await shown.press("space")
        assert ("live 1s" in shown.lines[0], shown.viewer.frame.snapshot.t) == (True, END + 1)


async def test_a_recording_opens_at_its_end_and_can_be_stepped_sought_and_played():
    async with screen(recording()) as shown:
        assert "1:00 / 1:00" in shown.text
        for keys, place in ((["left"], "0:59"), ([",", ","], "0:49"), (["0", "right", "."], "0:06")):
            await shown.press(*keys)
            assert f"{place} / 1:00" in shown.text
        await shown.press(*">>>>>>", "space")
        await shown.until("1:00 / 1:00")
        assert "■ 300×" in shown.text


async def test_a_recording_can_be_told_to_play_from_its_start():
    async with screen(recording(), play=True) as shown:
        await shown.until("▶ 1×")
        assert shown.viewer.playhead.at < END


async def test_jumps_go_to_phases_and_to_the_task_of_an_alert():
    async with screen(recording()) as shown:
        await shown.press("down", "0")
        for key, place, name in (
            ("p", "0:09", HEALTHY.name),
            ("a", "0:30", LEAK.name),
            ("P", "0:09", LEAK.name),
        ):
            await shown.press(key)
            await shown.until(f"{place} / 1:00")
            assert name in shown.line("▸")
        await shown.press("A")
        await shown.until("No earlier alert.")


async def test_going_to_a_time_explains_a_mistake_and_then_goes():
    async with screen(recording()) as shown:
        await shown.press(*"g9h", "enter")
        assert "nothing is known of that moment" in shown.words
        await shown.press("ctrl+u", *"42", "enter")
        assert shown.viewer.frame.at == START + 42


async def test_a_click_on_the_timeline_goes_to_that_moment():
    async with screen(recording()) as shown:
        line = shown.line("/ 1:00")
        await shown.pilot.click(offset=(line.index("!"), shown.lines.index(line)))
        await shown.settle()
        assert shown.viewer.frame.at == pytest.approx(LEAK.alerts[0].t, abs=1)


async def test_a_recording_that_is_being_read_shows_progress_beside_its_tasks():
    async with screen(recording(loading=0.25)) as shown:
        assert "reading 25%" in shown.words
        assert LEAK.name in shown.text


async def test_choosing_an_alert_shows_its_task_and_moment_despite_a_filter():
    async with screen(recording()) as shown:
        await shown.press(*"/word", "enter", "0", "4")
        assert LEAK.alerts[0].message in shown.text
        await shown.press("enter")
        assert LEAK.name in shown.line("▸")
        assert "0:30 / 1:00" in shown.text


async def test_zoom_narrows_the_chart_and_widens_it_back():
    async with screen(FixedFeed(HEALTHY)) as shown:
        await shown.press("+", "+")
        assert shown.viewer.frame.series.start == END - 20
        assert "0:15" not in shown.text
        await shown.press(*"---")
        assert shown.viewer.frame.series.start == START


async def test_jmx_is_turned_on_only_after_its_cost_is_accepted():
    node = Node(HEALTHY)
    async with screen(node, node) as shown:
        await shown.press("j")
        assert "MB that stay until the JVM exits" in shown.words
        assert "kill" not in shown.text
        await shown.press("escape")
        assert not node.state.jmx
        await shown.press("j", "y")
        await shown.until(lambda: shown.viewer.frame.status.jmx == {HEALTHY.jvm})
        await shown.press("j")
        await shown.until(lambda: not node.state.jmx)


async def test_jmx_warns_near_the_container_s_limit_and_enter_then_declines():
    node = Node(LEAK)
    async with screen(node, node) as shown:
        await shown.press("j")
        assert "uses 470M of its 512M container" in shown.words
        await shown.press("enter")
        await shown.finish_actions()
        assert (shown.app.screen, node.state.jmx) == (shown.app.main, frozenset())


async def test_recording_asks_for_a_new_file_and_shows_until_it_is_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").touch()
    node = Node(HEALTHY)
    async with screen(node, node) as shown:
        await shown.press("r", "a", "enter")
        assert "exists already" in shown.words
        await shown.press(*"/b", "enter")
        await shown.until("no such folder")
        await shown.press("r", "b", "enter")
        await shown.until("● rec")
        assert node.state.recording == Path("b")
        await shown.press("r")
        await shown.until("Saved. hmtop replay b")


async def test_help_describes_every_key_that_has_a_name():
    async with screen(FixedFeed(HEALTHY), size=(140, 40)) as shown:
        await shown.press("?")
        for binding in TIME_KEYS + NODE_KEYS + GENERAL_KEYS:
            assert binding.tooltip in shown.words
        assert "List only the rows that match" in shown.words


@pytest.mark.parametrize("size", [(20, 5), (1, 1), (40, 12)])
async def test_every_tab_and_dialog_survives_a_tiny_terminal(size):
    node = Node(HEALTHY, DONE, LEAK)
    async with screen(node, node) as shown:
        await shown.resize(*size)
        assert size == (1, 1) or "m_000003_0" in shown.text
        await shown.press(*"234?q1jn", "space", "g", "escape", "b", "enter", "enter", "escape")
        await shown.resize(80, 24)
        assert LEAK.reason in shown.text


async def test_a_bug_in_the_feed_ends_the_app_and_is_kept_for_the_caller():
    class Broken(FixedFeed):
        def snapshot(self, at):
            raise ZeroDivisionError

    app = HmtopApp(Broken())
    await app.run_async(headless=True)
    assert isinstance(app.main.failure, ZeroDivisionError)
