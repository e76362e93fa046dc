import pytest

from hmtop.events.jvm import Attempt, Jvm
from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from tests.benchmarks.scorecard.store import RECORDINGS
from tests.engines.spark.material import FIXTURES
from tests.monitor.script import HEAPS, SETTINGS, START, Script

PIG = {"mapreduce.job.map.class": "org.apache.pig.Map", "pig.job.feature": "REPLICATED_JOIN"}


def replayed(path):
    monitor = Monitor()
    monitor.feed_all(read_events(path))
    (task,) = monitor._tasks.values()
    return task


@pytest.mark.parametrize(
    "path",
    [
        *(RECORDINGS / "spark" / "held-out" / f"leak-{name}" for name in ("2g", "parallel", "serial")),
        RECORDINGS / "spark" / "tuning" / "leak-over-cache",
        FIXTURES / "collect-dies",
    ],
    ids=lambda path: path.name,
)
def test_a_real_leak_is_flagged_by_half_of_its_jvms_life(path):
    task = replayed(path.with_suffix(".jsonl.gz"))
    assert task.alerts["growing"].at <= (task.last_seen - task.jvm.started) / 2


def test_a_driver_that_keeps_each_jobs_rows_is_flagged_well_under_its_line():
    task = replayed(FIXTURES / "driver-leak.jsonl.gz")
    alert = task.alerts["growing"]
    assert task.history[task.history.count_until(alert.t) - 1].after_gc < 0.8 * task.plans.latest.line


def test_a_real_driver_whose_results_take_half_of_its_heap_is_never_flagged():
    task = replayed(FIXTURES / "collect-fits.jsonl.gz")
    assert not task.alerts and not task.withdrawn


def executor():
    """With a heap of 900 MiB, whose line is near 500."""
    script = Script(kind=None)
    script.key = "node/2/0"
    script.feed(
        Jvm(START, script.key, "node", 2, START, "task", java="17", heap=HEAPS["parallel"], engine="spark")
    )
    script.feed(Attempt(START, script.key, "app-1-0/0", "executor"))
    return script.log("store_opened", bytes=300 * MIB).sample().young(30)


def climb(script, collections_a_task=1, proven=True, cached=False):
    for number, old in enumerate(range(60, 420, 30)):
        if number % collections_a_task == 0:
            script.log("task_finished", task=number - collections_a_task).log("task_started", task=number)
        if cached:
            script.log("block_stored", f"rdd_1_{number}", bytes=20 * MIB, free=MIB)
        script.full(old) if proven and old == 300 else script.young(old)
    return script


def test_what_outlasts_many_tasks_is_flagged_until_it_levels_off():
    script = climb(executor())
    assert script.alerts == ["growing"]
    for _ in range(6):
        script.young(390)
    assert script.alerts == []


@pytest.mark.parametrize(
    "how",
    [{"collections_a_task": 6}, {"proven": False}, {"cached": True}],
    ids=["the tasks' own", "perhaps garbage", "a cache with its size underestimated"],
)
def test_the_same_rise_is_no_leak_if_it_may_be(how):
    assert climb(executor(), **how).alerts == []


def test_a_streams_state_may_rise_as_far_as_the_line():
    assert climb(executor().log("state_stored")).alerts == []


def query():
    """The allowance for its table puts its line above the 600 MiB of Old."""
    script = Script(settings=SETTINGS | PIG | {"mapreduce.task.io.sort.mb": "400"})
    script.sample().log("buffer_ready").young(410)
    assert script.view.line > 600 * MIB
    return script


def test_one_full_collection_that_leaves_old_full_is_a_warning_until_a_spill_frees_it():
    script = query().full(520)
    assert script.alerts == []
    assert script.full(580).alerts == ["growing"]
    assert script.full(440).alerts == []


def test_a_full_collection_counts_although_jstat_read_the_jvm_in_the_middle_of_it():
    script = query()
    script.counts["full_count"] += 1
    script.sample(2, "jstat", old_used=590)
    script.counts["full_time"] += 1.5
    assert script.sample(2, "jstat", old_used=590, survivor_used=0).alerts == ["growing"]


def test_a_buffer_that_nearly_fills_old_is_no_warning():
    script = Script(settings=SETTINGS | {"mapreduce.task.io.sort.mb": "570"})
    assert script.sample().log("buffer_ready").young(585).full(590).alerts == []
