import os
from pathlib import Path

from hmtop.feeds import recordings
from hmtop.feeds.replay import ReplayFeed
from hmtop.feeds.selection import Selection
from hmtop.model.assumptions import Assumptions
from hmtop.trace.reader import MAX_LINE
from hmtop.trace.writer import TraceWriter
from tests.commands import on_terminal, running
from tests.jvms import wait_for
from tests.recorded import END, LEAKING, START, VERSION_1, copy_of, recorded, saved


def loaded(paths, **options):
    with ReplayFeed(paths, Assumptions(), **options) as feed:
        wait_for(lambda: feed.status().loading is None)
    return feed


def test_any_moment_can_be_shown_in_any_order():
    feed = loaded([VERSION_1])
    status = feed.status()
    assert (status.first, status.last, status.following) == (START, END, False)
    moments = (START + 90, START + 10, None, START + 10)
    leak = [next(task for task in feed.snapshot(at).tasks if task.attempt == LEAKING) for at in moments]
    assert [task.state for task in leak] == ["running", "running", "ended", "running"]
    assert [bool(task.alerts) for task in leak] == [True, False, True, False]
    assert [t for t, _ in feed.moments("alert", None)] == [alert.t for alert in leak[2].alerts]


def test_traces_of_several_nodes_merge_by_time(tmp_path):
    paths = [saved(tmp_path / f"{n}.gz", copy_of(recorded(), n, 30.0 * n, f"node{n}")) for n in (2, 0, 1)]
    feed = loaded(paths)
    assert {task.host for task in feed.snapshot(START + 40).tasks} == {"node0", "node1"}
    assert (feed.status().first, feed.status().last) == (START, END + 60)
    assert sum(bool(task.alerts) for task in feed.snapshot(None).tasks) == 3


def test_a_flagged_task_is_shown_before_its_alert_and_fills_the_timeline(tmp_path):
    later = [event for event in copy_of(recorded(), 2, 9000.0) if "/6391/" in event.jvm]
    feed = loaded([VERSION_1, saved(tmp_path / "later", later)], selection=Selection(flagged=True))
    assert [(task.attempt, task.alerts) for task in feed.snapshot(START + 5).tasks] == [(LEAKING, ())]
    assert feed.status().last <= END


def test_unselected_tasks_are_dropped_while_loading(monkeypatch):
    monkeypatch.setattr(recordings, "_FILTER_EVERY", 100)
    monitor = recordings.Monitor(Assumptions())
    selected = recordings.TaskFilter(monitor, Selection(job="_0001"))
    for number in range(6):
        selected.feed(copy_of(recorded(), number, 1000.0 * number))
    assert {task.job_id[-1] for task in monitor.snapshot().tasks} == {"1", "5"}


def test_a_refusal_midway_keeps_what_was_read(tmp_path):
    path = saved(tmp_path / "t", recorded())
    with path.open("ab") as file:
        file.write(b"x" * (MAX_LINE + 1))
    snapshot = loaded([path]).snapshot(None)
    assert len(snapshot.tasks) == 3
    assert "longer than the limit" in snapshot.notices[0]


def test_a_stream_is_followed_until_it_ends():
    out, into = os.pipe()
    writer = TraceWriter(Path(f"/dev/fd/{into}"))
    os.close(into)
    with ReplayFeed([Path(f"/dev/fd/{out}")], Assumptions(), Selection(flagged=True)) as feed:
        with writer:
            writer.write(recorded()[:50])
            wait_for(lambda: feed.status().last == recorded()[49].t)
            assert feed.status().following
            assert feed.snapshot(None).tasks == ()
            writer.write(recorded()[50:])
            wait_for(lambda: feed.snapshot(None).tasks)
        wait_for(lambda: not feed.status().following)
    os.close(out)
    assert feed.snapshot(None).notices == ("The stream has ended.",)


def test_the_keyboard_works_while_a_recorder_streams_in(jvms):
    puppet = jvms.start()
    with (
        running("record", "-o", "-", "--pid", puppet.pid, "--yarn", "off", "--interval", 0.1) as recorder,
        on_terminal("replay", "-", stdin=recorder.stdout) as terminal,
    ):
        recorder.stdout.close()
        terminal.expect("Puppet")
        assert terminal.quit() == 0
        assert recorder.wait() == 141
