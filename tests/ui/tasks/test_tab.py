import threading

import pytest
from msgspec.structs import replace

from hmtop.events.jvm import Problem
from hmtop.model.views import Alert, Diagnosis
from tests.ui.fixed import DONE, HEALTHY, LEAK, START, FixedFeed, task
from tests.ui.harness import screen


def selected(shown):
    return shown.line("▸").split()[1]


def listed(shown):
    return [line[2:12] for line in shown.lines if line[2:4] in ("m_", "r_")]


async def sample(shown, feed, *tasks):
    feed.change(*tasks)
    await shown.until(lambda: shown.viewer.frame.status == feed.state)
    await shown.settle()


async def test_the_flagged_task_is_first_with_its_evidence_and_both_generations():
    async with screen(FixedFeed(HEALTHY, DONE, LEAK)) as shown:
        assert listed(shown) == [LEAK.name, HEALTHY.name, DONE.name]
        row = "▸ m_000003_0 join-use… map+spill 41M 250M ≥241M 110M 470M/512M 14 ▲ over !"
        assert shown.line("▸").split() == row.split()
        for text in ("3 tasks", "1 flagged", LEAK.reason, LEAK.diagnosis.next_step, " New ", " Old "):
            assert text in shown.text
        await shown.press("v")
        assert "live 240–249M" in shown.words
        assert " Old " not in shown.text


async def test_a_chosen_task_stays_selected_as_rows_come_go_and_move():
    other = task("m_000002_0")
    feed = FixedFeed(HEALTHY, other)
    async with screen(feed) as shown:
        await shown.press("down")
        await sample(shown, feed, LEAK, replace(other, risk=0.1), HEALTHY, task("m_000000_0"))
        assert (selected(shown), listed(shown)[-1]) == (other.name, other.name)
        await shown.press("s", "s", "S")
        assert selected(shown) == other.name
        await sample(shown, feed, LEAK, HEALTHY)
        assert shown.viewer.frame.summary.view.name == selected(shown)


async def test_until_a_key_is_pressed_a_newly_flagged_task_takes_the_selection():
    feed = FixedFeed(HEALTHY)
    async with screen(feed) as shown:
        await sample(shown, feed, HEALTHY, task("m_000000_0", risk=0.9))
        assert selected(shown) == HEALTHY.name
        await sample(shown, feed, HEALTHY, LEAK)
        assert selected(shown) == LEAK.name


async def test_typing_a_filter_narrows_the_list_and_triggers_no_shortcut():
    async with screen(FixedFeed(HEALTHY, DONE, LEAK)) as shown:
        await shown.type("/join q")
        assert "Nothing matches" in shown.text
        await shown.press("backspace", "enter")
        assert listed(shown) == [LEAK.name]
        assert "1 of 3" in shown.text
        await shown.press("escape")
        assert len(listed(shown)) == 3


async def test_the_mouse_selects_sorts_opens_and_changes_tab():
    async with screen(FixedFeed(HEALTHY, DONE, LEAK)) as shown:
        await shown.click("NAME")
        assert listed(shown) == [HEALTHY.name, LEAK.name, DONE.name]
        await shown.click(DONE.name, times=2)
        assert "Finished normally" in shown.text
        await shown.click("back")
        assert selected(shown) == DONE.name
        await shown.click("Alerts")
        assert LEAK.alerts[0].message in shown.text


async def test_keys_are_answered_while_the_feed_hangs():
    release = threading.Event()

    class Hanging(FixedFeed):
        def summary(self, key, at):
            if key == HEALTHY.key:
                release.wait()
            return super().summary(key, at)

    async with screen(Hanging(HEALTHY, LEAK)) as shown:
        await shown.pilot.press("down")
        await shown.until(HEALTHY.reason)
        await shown.until(lambda: " Old " not in shown.text)  # it must not pass for this task's chart
        release.set()
        await shown.until(" Old ")


async def test_a_cluster_opens_on_jobs_and_then_shows_tasks_with_their_nodes():
    tasks = [
        task(f"m_{n:06}_0", job_id=f"job_{n % 50}", job_name=f"etl-{n % 50}", host=f"n{n % 200}")
        for n in range(5000)
    ]
    tasks[4007] = replace(LEAK, job_id="job_7", job_name="etl-7", host="n7")
    tasks[57] = replace(tasks[57], state="stale", verdict="unknown")
    async with screen(FixedFeed(*tasks, mode="cluster"), size=(110, 30)) as shown:
        assert shown.line("▸").split()[1:9] == ["etl-7", "job_7", "etl", "4", "100", "99", "1", "1"]
        await shown.press("enter")
        assert shown.line("▸").split()[1:4] == [LEAK.name, "etl-7", "n7"]
        assert "100 of 5,000" in shown.text
        await shown.press("end")
        assert "stale" in shown.line("▸")
        await shown.press("escape")
        assert selected(shown) == "etl-7"


async def test_an_empty_screen_says_what_the_feed_looked_for_and_what_is_wrong():
    feed = FixedFeed(empty="Looked for YarnChild. Try `hmtop demo`.", notices=("YARN does not answer.",))
    async with screen(feed) as shown:
        await shown.press("down", "enter", "v", "]", "+", "s", "b", "enter")
        assert "Try `hmtop demo`." in shown.text
        assert "YARN does not answer." in shown.lines[1]


async def test_an_unreadable_task_shows_the_remedy_and_offers_jmx_only_where_it_can_work():
    problem = Problem(START, "jvm", "counters", "It keeps no counters", "Drop -XX:-UsePerfData")
    feed = FixedFeed(task("m_000001_0", verdict="unknown", reason="No reading.", problems=(problem,)))
    async with screen(feed, controls=object()) as shown:
        assert "It keeps no counters. Drop -XX:-UsePerfData." in shown.words
        assert "Press j" in shown.text
    async with screen(feed) as shown:
        assert "Press j" not in shown.text


async def test_evidence_that_is_cut_short_is_whole_in_the_details():
    step = " ".join(f"step{number}" for number in range(40))
    async with screen(
        FixedFeed(replace(LEAK, diagnosis=Diagnosis("accumulation", "Why.", advice=(step,))))
    ) as shown:
        assert "enter more" in shown.text
        await shown.press("enter")
        assert step in shown.words


@pytest.mark.parametrize(
    ("collector", "note"), [("g1", "G1 has no fixed boundary"), ("zgc", "ZGC has no generations")]
)
async def test_the_chart_says_when_generations_mean_little(collector, note):
    class Feed(FixedFeed):
        def series(self, *question):
            series = super().series(*question)
            if collector == "zgc":
                del series.columns["new_used"]
            return series

    async with screen(Feed(task("m_000001_0", collector=collector))) as shown:
        assert note in shown.text


async def test_outside_text_stays_text_everywhere():
    text = "[b]x[/] \x1b[2J\x07"
    hostile = task(
        text,
        job_name=text,
        host=text,
        user=text,
        reason=text,
        alerts=(Alert("killed", START, 0, text),),
        diagnosis=Diagnosis("off-heap", text, advice=(text,)),
        problems=(Problem(START, "jvm", "log", text, text),),
    )
    feed = FixedFeed(hostile, notices=(text,), label=text)
    async with screen(feed, controls=object(), size=(140, 40)) as shown:
        for key in ("v", "b", "enter", "enter", "j", "n", "4"):
            await shown.press(key)
            assert "[b]x[/] �[2J�" in shown.text
            assert not {"\x1b", "\x07"} & set(shown.text)
