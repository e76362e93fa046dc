"""Executors on the screen, in the exporter and in a profile, from recordings of real ones."""

import json

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from hmtop.feeds.replay import ReplayFeed
from hmtop.metrics.exporter import Exporter
from hmtop.metrics.prometheus import Point
from hmtop.metrics.rebuild import views_from
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from tests.benchmarks.scorecard.store import RECORDINGS
from tests.engines.spark.material import FIXTURES, answer, run
from tests.ui.harness import screen

LEAK, CACHE = (RECORDINGS / "spark" / "tuning" / f"{name}.jsonl.gz" for name in ("leak", "cache-overflows"))


async def test_every_tab_draws_an_executor_and_an_event_log():
    for path, sign in ((LEAK, "stage 0"), (FIXTURES / "leak-4.zstd", "no live set")):
        with ReplayFeed([path], Assumptions()) as feed:
            async with screen(feed, size=(140, 40)) as shown:
                await shown.until(lambda: shown.viewer.frame.status.loading is None)
                await shown.press("0", "a")
                await shown.finish_actions()
                await shown.press(*"2341")
                assert "exec-0" in shown.line("▸") and sign in shown.words


def test_the_cluster_view_reads_an_executor_back_from_its_metrics():
    events = list(read_events(LEAK))
    now, monitor, registry = events[0].t + 100, Monitor(), CollectorRegistry()
    exporter = Exporter(monitor, "node1", 120, lambda: now)
    exporter.feed([event for event in events if event.t <= now])
    registry.register(exporter)
    families = text_string_to_metric_families(generate_latest(registry).decode())
    points = [
        Point({"__name__": s.name, **s.labels}, (now, s.value)) for each in families for s in each.samples
    ]
    (task,) = views_from(points, now)
    assert (task.engine, task.executor, task.job_name, task.verdict) == ("spark", "0", "leak", "over")
    assert task.diagnosis.cause == "accumulation" and "growing" in [alert.code for alert in task.alerts]


def test_a_profile_leaves_the_cache_out_and_adds_the_rest(tmp_path):
    profile = tmp_path / "profile.json"
    assert run("fit", CACHE, "-o", profile).exit_code == 0
    learnt = json.loads(profile.read_text())["methods"]["executor"].get("robj_fixed", 0)
    assert learnt < 32 * MIB  # its 261 MiB of cached blocks are Spark's
    plain, fitted = (
        answer("check", CACHE, *flags)["tasks"][0]["phases"][0] for flags in ((), ("--profile", profile))
    )
    assert fitted["predicted_resident"] - plain["predicted_resident"] == learnt
