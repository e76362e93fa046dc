import math

from hypothesis import given
from hypothesis import strategies as st

from hmtop.events.jvm import Attempt
from hmtop.model.history_row import HistoryRow
from hmtop.monitor.monitor import Monitor
from hmtop.monitor.store.history import History, pack
from hmtop.text import MIB
from tests.monitor.script import SETTINGS, START, Script


def test_the_past_reads_as_it_did_at_the_time():
    script, seen = Script().mapping(), []
    for old in range(116, 300, 12):
        seen.append((script.young(old).t, script.view))
    script.full(290).log("flush").log("merge").sample().exit()
    assert [(t, script.monitor.snapshot(t).tasks[0]) for t, _ in seen] == seen


def test_thinning_keeps_peaks_and_gaps():
    script = Script().mapping()
    for second in range(2000):
        script.sample(seconds=60 if second == 1500 else 1, eden_used=199 if second == 777 else 20)
    series = script.monitor.series(script.view.key, START, script.t, 100)
    used = series.columns["new_used"]
    assert len(used) <= 104
    assert max(value for value in used if not math.isnan(value)) == 201 * MIB
    assert any(map(math.isnan, used))


def test_the_buffer_is_drawn_in_new_until_it_is_promoted_and_the_generations_add_up():
    script = Script().sample(eden_used=130).log("buffer_ready").sample().young(110)
    columns = script.monitor.series(script.view.key, START, script.t, 100).columns
    assert columns["new_resident"][-2] >= 100 * MIB > columns["new_resident"][-1]
    assert [
        new + old for new, old in zip(columns["new_resident"], columns["old_resident"], strict=True)
    ] == columns["resident"]


def test_what_if_moves_the_lines_and_nothing_else():
    script = Script().mapping()
    key, before = script.view.key, script.view
    actual, changed = (
        script.monitor.series(key, START, script.t, 100, settings).columns
        for settings in ({}, {"mapreduce.task.io.sort.mb": "300"})
    )
    assert changed["resident"][-1] - actual["resident"][-1] == 200 * MIB
    assert (changed["used"], script.view) == (actual["used"], before)


def test_an_earlier_attempts_buffer_is_not_held_against_the_next():
    script = Script().mapping().log("done")
    script.feed(Attempt(script.t, script.key, "attempt_1_0001_m_000002_0", "map", "job", SETTINGS))
    script.log("buffer_ready").sample(eden_used=120).young(210).young(210)
    first, second = script.monitor.snapshot().tasks
    assert (first.state, first.ending, second.name, second.verdict) == ("ended", "done", "m_000002_0", "ok")


def test_a_task_that_falls_silent_is_stale_not_ok():
    script = Script().mapping()
    (task,) = script.monitor.snapshot(script.t + 60).tasks
    assert (task.state, task.verdict) == ("stale", "unknown")


def test_pruning_bounds_history_and_drops_flagged_tasks_last():
    monitor = Monitor()
    Script(monitor=monitor, pid=1).mapping().full(300).exit()
    Script(monitor=monitor, pid=2).mapping().sample(100).exit()
    running = Script(monitor=monitor, pid=3).mapping()
    for second in range(9000):
        running.sample(eden_used=199 if second == 5 else 20)
        monitor.prune(0, keep_ended=1)
    assert [task.pid for task in monitor.snapshot().tasks] == [1, 3]
    series = monitor.series(running.view.key, START, running.t, 10_000)
    assert len(series.times) <= 4000
    assert max(series.columns["new_used"]) == 201 * MIB


@given(st.integers(0, 1500), st.integers(1, 1500), st.randoms(use_true_random=False))
def test_cached_extremes_equal_plain_ones(start, length, random):
    step = random.randrange(1, 1000)
    values = [index * step % 1009 for index in range(start + length)]
    history = History()
    for index, value in enumerate(values):
        history.append(pack(*HistoryRow(index, used=value)))
    for pick in (min, max):
        assert history.extreme(pick, "used", start, len(values)) == pick(values[start:])
