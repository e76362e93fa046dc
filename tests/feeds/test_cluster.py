"""A real Prometheus scrapes two exporters. Each watches a real Hadoop task, and one is stopped midway."""

import contextlib
import math
from types import SimpleNamespace

import pytest

from hmtop.demo.jobs import JOBS
from hmtop.demo.site import QUICK_START
from hmtop.errors import HmtopError
from hmtop.feeds.cluster import ClusterFeed
from hmtop.text import MIB
from tests.commands import on_terminal
from tests.jvms import wait_for
from tests.prometheus import exporter, free_port, prometheus, require

JVM = " ".join([*QUICK_START, "-Xmx320m", "-XX:+UseSerialGC"])
SLOW = {"demo.input.mb": 4, "demo.map.seconds": 3000, "mapreduce.map.java.opts": JVM}
# It asks for the full collection that proves it over. Whether one comes unasked depends on the host.
HOARDING = {"demo.map.dictionary.mb": 130, "io.sort.mb": 80, "demo.map.gc.mb": 0.003}
JOB_SETTINGS = {"healthy": SLOW, "hoarding": SLOW | HOARDING}


@pytest.fixture(scope="module")
def scene(cluster, tmp_path_factory):
    require("prometheus")
    with contextlib.ExitStack() as stack:
        pids, exporters = {}, {}
        for name, settings in JOB_SETTINGS.items():
            run = cluster.submit(JOBS["wordcount"].having(settings, name=name), local=True)
            stack.callback(run.process.wait)
            stack.callback(run.process.kill)
            pids[run.process.pid] = name
            exporters[name] = stack.enter_context(exporter("--pid", run.process.pid, "--interval", 0.2))
        targets = [url for _, url in exporters.values()]
        url = stack.enter_context(prometheus(tmp_path_factory.mktemp("prometheus"), targets, 0.5))
        feed = stack.enter_context(ClusterFeed(url))

        def when(condition):
            def look():
                snapshot = feed.snapshot(None)
                tasks = {pids[task.pid]: task for task in snapshot.tasks if task.kind == "map"}
                return len(tasks) == 2 and condition(**tasks) and SimpleNamespace(snapshot=snapshot, **tasks)

            return wait_for(look, 240)

        mapping = when(lambda healthy, hoarding: healthy.phase == "map_spill" and hoarding.verdict == "over")
        before = when(lambda healthy, hoarding: healthy.last_seen > mapping.snapshot.t + 3)
        exporters["healthy"][0].kill()
        after = when(lambda healthy, hoarding: healthy.state == "stale")
        yield SimpleNamespace(url=url, feed=feed, before=before, after=after, exporter=targets[1])


@pytest.mark.hadoop
def test_both_nodes_tasks_show_with_their_verdicts(scene):
    healthy, hoarding = scene.before.healthy, scene.before.hoarding
    assert (healthy.state, healthy.verdict, healthy.alerts) == ("running", "ok", ())
    assert 100 * MIB < healthy.predicted_resident < healthy.line
    assert hoarding.live_low > hoarding.line
    assert "over-resident" in [alert.code for alert in hoarding.alerts]
    assert hoarding.diagnosis.cause in ("setup-data", "user-objects")
    assert scene.before.snapshot.notices == ()


@pytest.mark.hadoop
def test_a_stopped_exporters_task_goes_stale_and_not_ok(scene):
    lost = scene.after.healthy
    assert (lost.key, lost.verdict, lost.live_high) == (scene.before.healthy.key, "unknown", None)
    assert lost.reason.startswith(f"No news from {lost.host}")
    assert "No news from the exporter" in scene.after.snapshot.notices[0]
    assert (scene.after.hoarding.state, scene.after.hoarding.verdict) == ("running", "over")


@pytest.mark.hadoop
def test_charts_hold_the_readings_and_stop_where_the_scrapes_did(scene):
    task = scene.after.healthy
    series = scene.feed.series(task.key, task.first_seen, task.last_seen + 60, 200, {})
    latest = {column: values[-1] for column, values in series.columns.items()}
    assert not any(map(math.isnan, latest.values()))
    assert latest["used"] == latest["new_used"] + latest["old_used"] > 100 * MIB
    assert latest["new_resident"] + latest["old_resident"] == latest["resident"]
    assert series.times[-1] == pytest.approx(task.last_seen, abs=15)
    assert series.spans[-1].phase == "map_spill"
    assert series.old_max < series.max_heap <= 320 * MIB


@pytest.mark.hadoop
def test_a_past_window_shows_things_as_they_were(scene):
    hoarding = scene.before.hoarding
    with ClusterFeed(scene.url, hoarding.first_seen - 5, scene.before.snapshot.t) as past:
        assert not past.status().following
        assert past.summary(scene.before.healthy.key, None).view.verdict == "ok"
        assert past.snapshot(hoarding.first_seen - 4).tasks == ()
        assert past.moments("alert", None)[0] == (hoarding.alerts[0].t, hoarding.key)
        assert past.moments("phase", hoarding.key)


@pytest.mark.hadoop
def test_the_screen_goes_from_jobs_to_tasks_to_charts(scene):
    with on_terminal("--prometheus", scene.url) as terminal:
        terminal.expect(r"(?s)JOB.*over")
        terminal.press("\r")
        terminal.expect(r"(?s)NODE.*committed")
        assert terminal.quit() == 0


@pytest.mark.hadoop
def test_an_exporters_address_is_told_apart_from_prometheus(scene):
    with ClusterFeed(scene.exporter) as feed:
        assert "not of an exporter" in feed.snapshot(None).notices[0]


@pytest.mark.hadoop
def test_tasks_go_stale_when_prometheus_stops_answering(scene, monkeypatch):
    with ClusterFeed(scene.url) as feed:
        feed.snapshot(None)
        monkeypatch.setattr(feed._server, "_api", f"{scene.url}/gone/")
        snapshot = feed.snapshot(None)
        assert {(task.state, task.verdict) for task in snapshot.tasks if task.kind} == {("stale", "unknown")}
        assert "HTTP 404" in snapshot.notices[0]
        monkeypatch.undo()
        assert "over" in [task.verdict for task in feed.snapshot(None).tasks]


def test_an_unreachable_server_is_a_notice_that_keeps_the_password_out():
    port = free_port()
    with ClusterFeed(f"me:secret@127.0.0.1:{port}/graph?g0.expr=up") as feed:
        (notice,) = feed.snapshot(None).notices
        assert feed.status().label == f"127.0.0.1:{port}"
        assert "refused" in notice
        assert "secret" not in notice
        assert (feed.series("k", 0, 1, 9, {}).times, feed.moments("alert", None)) == ([], [])


@pytest.mark.parametrize(
    "url", ["ftp://127.0.0.1", "http://", "http://127.0.0.1:port", "127.0.0.1:99999", "a..b"]
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(HmtopError, match="not a web address"):
        ClusterFeed(url)


def test_an_empty_window_is_refused():
    with pytest.raises(HmtopError, match="window is empty"):
        ClusterFeed("127.0.0.1:9090", 2000.0, 1000.0)
