import pytest

from hmtop.events.jvm import Geometry
from hmtop.text import MIB
from tests.monitor import script as scripts
from tests.monitor.estimate.test_liveset import reducing
from tests.monitor.script import Script


@pytest.fixture(autouse=True)
def more_heaps(monkeypatch):
    monkeypatch.setitem(scripts.HEAPS, "shenandoah", Geometry("shenandoah", 900 * MIB))
    monkeypatch.setitem(
        scripts.HEAPS, "large young", Geometry("parallel", 1800 * MIB, None, 1200 * MIB, 600 * MIB)
    )
    monkeypatch.setitem(scripts.HEAPS, "jstat alone", Geometry())


@pytest.mark.parametrize("collector", ["parallel", "large young", "jstat alone"])
@pytest.mark.parametrize("kind", [None, "map", "reduce"])
def test_back_to_back_full_collections_with_old_full(kind, collector):
    script = Script(kind, collector, settings={}).sample(30)
    for _ in range(25):
        script.full(600, pause=1.9, seconds=2, source="jstat")
    assert "gc-thrash" in script.alerts


def test_even_in_a_shuffle():
    script = Script("reduce").young(5).log("shuffle_limits", limit=560 * MIB, single=140 * MIB)
    for _ in range(25):
        script.full(600, pause=0.95)
    assert (script.view.phase, script.alerts) == ("shuffle_sort", ["gc-thrash"])


def test_but_not_a_shuffles_brief_burst():
    script = Script("reduce").young(5).log("shuffle_limits", limit=560 * MIB, single=140 * MIB).sample(30)
    for _ in range(5):
        script.full(600, pause=0.95)
    assert script.alerts == []


@pytest.mark.parametrize("old", [300, 850])
def test_g1_that_does_little_but_young_collections(old):
    script = Script(None, "g1").sample(20)
    for _ in range(30):
        script.counts["young_time"] += 0.9
        script.young(old)
    assert script.alerts == ["gc-thrash"]


@pytest.mark.parametrize(("used", "alerts"), [(400, []), (860, ["gc-thrash"])])
def test_shenandoah_may_always_be_collecting_but_must_free_something(used, alerts):
    script = Script(None, "shenandoah").sample(20, eden_used=None, eden_committed=None, old_committed=900)
    for _ in range(30):
        script.counts["full_count"] += 4
        script.counts["full_time"] += 0.95
        script.sample(old_used=used)
    assert script.alerts == alerts


def test_holding_only_what_was_predicted_is_no_comfort_in_a_full_heap():
    script = (
        Script(settings=scripts.SETTINGS | {"mapreduce.task.io.sort.mb": "580"}).sample().log("buffer_ready")
    )
    for _ in range(4):
        script.full(596)
    assert (script.view.verdict, script.view.diagnosis.cause) == ("ok", "sort-buffer")
    assert "heap-exhaustion" in script.alerts


def test_a_collection_that_refutes_growth_withdraws_it():
    script = Script().mapping()
    for old in range(116, 200, 6):
        script.young(old)
    flagged_at = script.t
    assert script.alerts == ["growing"]
    assert (script.full(112).view.verdict, script.alerts) == ("ok", [])
    assert [alert.code for alert in script.monitor.snapshot(flagged_at).tasks[0].alerts] == ["growing"]
    for old in range(116, 200, 6):
        script.young(old)
    assert script.alerts == []


@pytest.mark.parametrize(
    ("code", "text", "verdict"),
    [("out_of_memory", "", "over"), ("killed", "physical", "over"), ("failed", "", "unknown")],
)
def test_a_death_outranks_ok(code, text, verdict):
    script = reducing(410).young(410)
    assert script.view.verdict == "ok"
    script.log(code, text).exit()
    summary = script.monitor.summary(script.view.key)
    assert script.view.verdict == summary.phases[-1].verdict == verdict
    assert summary.worst != "ok"


def test_a_fork_is_not_a_full_container_unless_it_lasts():
    script = Script(container=1024).mapping().sample(rss=600).sample(rss=1200, children_rss=600)
    assert script.sample(rss=605, children_rss=5).alerts == []
    assert script.sample(rss=1200, children_rss=600).sample().alerts == ["container-limit"]
