import threading

from hmtop.model.views import Snapshot
from hmtop.ui.fetcher import Fetcher
from hmtop.ui.frame import Query
from hmtop.ui.frame_thread import FrameThread
from tests.jvms import wait_for
from tests.ui.fixed import END, HEALTHY, LEAK, START, FixedFeed


def test_there_is_a_frame_for_each_sample_and_none_between():
    feed = FixedFeed(HEALTHY)
    fetcher = Fetcher(feed, clock=lambda: 0)
    assert fetcher.fetch(Query()).snapshot.t == END
    assert fetcher.fetch(Query()) is None
    feed.change()
    assert fetcher.fetch(Query()).snapshot.t == END + 1


def test_a_cluster_is_asked_once_an_interval_however_the_selection_moves():
    now, feed = [0], FixedFeed(HEALTHY, LEAK, mode="cluster", interval=5)
    fetcher = Fetcher(feed, clock=lambda: now[0])
    for now[0], one in enumerate([HEALTHY, LEAK] * 3):
        feed.change()
        assert fetcher.fetch(Query(key=one.key)).summary.view.key == one.key
    assert feed.snapshots == 2


def test_a_chart_spans_the_task_s_life_or_the_window_before_the_moment():
    fetcher = Fetcher(FixedFeed(HEALTHY))
    whole = fetcher.fetch(Query(key=HEALTHY.key)).series
    zoomed = fetcher.fetch(Query(START + 40, HEALTHY.key, window=10)).series
    assert [(one.start - START, one.end - START) for one in (whole, zoomed)] == [(0, 60), (30, 40)]


def test_alerts_include_those_of_tasks_that_have_left_the_list():
    class Departed(FixedFeed):
        def snapshot(self, at):
            return Snapshot(END, (HEALTHY,))

    frame = Fetcher(Departed(HEALTHY, LEAK)).fetch(Query(alerts=True))
    assert [(one.task.key, one.alert.code) for one in frame.alerts] == [(LEAK.key, "over-resident")]


def test_queries_made_during_a_slow_read_collapse_into_the_last():
    reading, release, frames = threading.Event(), threading.Event(), []

    class Slow(FixedFeed):
        def snapshot(self, at):
            reading.set()
            release.wait()
            return super().snapshot(at)

    thread = FrameThread(Fetcher(Slow(HEALTHY, following=False)), frames.append, frames.append)
    thread.start()
    reading.wait()
    for second in range(50):
        thread.ask(Query(at=START + second))
    release.set()
    wait_for(lambda: len(frames) == 2)
    thread.stop()
    assert [frame.at for frame in frames] == [None, START + 49]
