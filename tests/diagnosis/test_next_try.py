"""The size of the next try, after a death that shows the task's growth and its progress."""

import pytest

from hmtop.diagnosis.from_task import diagnose_task
from hmtop.engines.spark import counters
from hmtop.engines.spark.evidence import evidence_of
from hmtop.engines.spark.expected import SparkInputs
from hmtop.events.jvm import Counters, LogFact
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.estimate.projection import Projection
from hmtop.sizes import parse_size
from hmtop.text import GIB, MIB
from tests.engines.spark.material import FIXTURES, answer
from tests.monitor.script import SETTINGS, Script

SIZED = SETTINGS | {"mapreduce.map.memory.mb": "1200", "mapreduce.map.java.opts": "-Xmx900m"}


def value(script, key="mapreduce.map.memory.mb"):
    return next(int(change.value) for change in script.view.diagnosis.changes if change.key == key)


def killed_child(split, step=10):
    """Its child takes 80 MiB for each `step` MiB that the map reads, until YARN kills them."""
    script = Script(settings=SIZED, container=1200).sample(bytes_read=50).log("split", bytes=split * MIB)
    for n in range(1, 12):
        script.sample(bytes_read=50 + n * step, children_rss=80 * n, rss=350 + 80 * n)
    return script.log("killed", "physical", used=1230 * MIB, limit=1200 * MIB).exit()


def test_a_child_gets_room_for_all_of_its_input_within_bounds():
    usual = value(killed_child(400, step=0))
    assert value(killed_child(120)) == usual < 3200
    assert 900 + 1.2 * 3200 <= value(killed_child(400)) <= 900 + 1.5 * 3200
    assert value(killed_child(2500)) == pytest.approx(900 + 8 * 1200, abs=256)


def test_a_leak_gets_a_heap_only_where_its_progress_tells_how_much():
    def leak(told):
        script = Script(settings=SIZED, container=1200).mapping()
        for n in range(1, 15):
            if told:
                script.feed(Counters(script.t, script.key, {}, 0.667 * n / 56))
            script.young(110 + 30 * n)
        return script.log("out_of_memory", "Java heap space").exit()

    assert not leak(False).view.diagnosis.changes
    assert 0.8 * value(leak(True)) == pytest.approx(1.8 * (110 + 30 * 56), rel=0.1)


def test_a_real_driver_that_died_at_a_third_of_its_collect_gets_room_for_all_1800_mib():
    (change,) = answer("advise", FIXTURES / "collect-dies.jsonl.gz")["changes"]
    assert 1.8 * 1800 * MIB <= parse_size(change["value"]) <= 5 * GIB


@pytest.mark.parametrize(("whole", "allowed"), [(2, 4), (5, 6), (50, 8)])
def test_the_limit_on_results_is_raised_to_what_all_tasks_would_send_within_bounds(whole, allowed):
    counted = {counters.RESULTS: GIB, counters.ALL_RESULTS: whole * GIB}
    seen = evidence_of(SparkInputs("driver", drives=True, counters=counted), Assumptions())
    error = LogFact(
        0, "", "out_of_memory", {"guard": 1}, "is bigger than spark.driver.maxResultSize (1024.0 MiB)"
    )
    assert parse_size(diagnose_task(seen, error).changes[0].value) == allowed * GIB


@pytest.mark.parametrize(
    ("levels", "at_end"),
    [
        ([10, 20, 30, 40, 50], 100),
        ([10, 50, 50, 50, 50], None),
        ([10, 10, 10, 10, 50], None),
        ([10] * 5, None),
    ],
)
def test_only_a_steady_rise_is_projected(levels, at_end):
    course = Projection()
    course.add(0.9, 1000)  # of an earlier stage
    for tenths, level in enumerate(levels, 1):
        course.add(tenths / 10, level)
    assert course.at_end() == pytest.approx(at_end, abs=1)
