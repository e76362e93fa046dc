import pytest

from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB
from tests.monitor.estimate.test_liveset import reducing
from tests.monitor.script import SETTINGS, Script


def test_a_leak_is_flagged_without_a_full_collection():
    script = Script().mapping()
    for old in range(116, 200, 6):
        script.young(old)
    assert (script.view.verdict, script.alerts) == ("suspect", ["growing"])
    assert script.view.diagnosis.cause == "accumulation"
    assert "full in about" in script.view.reason


@pytest.mark.parametrize(
    "young", [{"eden_committed": 12}, {"survivor_committed": 4}], ids=["small", "overflowing"]
)
def test_the_same_rise_is_not_believed_where_garbage_gets_promoted(young):
    script = Script().sample(**young).mapping()
    for old in range(116, 400, 6):
        script.young(old)
    assert (script.view.verdict, script.alerts) == ("suspect", [])


def test_the_trickle_that_any_long_task_promotes_is_not_growth():
    script = Script().mapping()
    for step in range(1000):
        script.young(110 + step * 0.1)
    assert script.alerts == []


def test_data_loaded_at_once_is_over_but_not_growing():
    script = Script().mapping().young(260)
    for _ in range(10):
        script.young(260)
    assert (script.alerts, script.view.diagnosis.cause) == (["over-resident"], "setup-data")


def test_a_rise_of_a_few_seconds_is_not_yet_called_accumulation():
    script = Script().mapping().young(160).young(210).full(260)
    assert script.view.diagnosis.cause == "user-objects"


def test_a_leak_in_many_small_steps_is_accumulation():
    script = Script().mapping()
    for old in range(112, 400, 2):
        script.young(old)
    assert script.view.diagnosis.cause == "accumulation"


def test_a_leak_that_thrashes_for_long_is_still_a_leak():
    script = Script().mapping()
    for old in range(130, 600, 20):
        script.young(old)
    for _ in range(200):
        script.full(595, pause=0.9)
    assert "gc-thrash" in script.alerts
    assert script.view.diagnosis.cause == "accumulation"


def test_growth_late_in_reduce_is_put_down_to_a_hot_key():
    script = reducing(old=410)
    for old in [410] * 10 + [430, 450, 470, 490, 510]:
        script.young(old)
    assert script.view.diagnosis.cause == "hot-key"


def test_any_jvm_is_warned_of_exhaustion_and_thrashing():
    script = Script(kind=None).sample()
    for old in range(400, 600, 20):
        script.full(old, pause=0.8)
    assert set(script.alerts) == {"heap-exhaustion", "gc-thrash"}
    assert (script.view.verdict, script.view.predicted_resident) == ("unknown", None)


def test_a_jvm_that_is_full_but_steady_is_left_alone():
    script = Script(kind=None).sample()
    for _ in range(20):
        script.full(550, pause=0.05)
    assert script.alerts == []


def test_a_buffer_that_fits_no_generation_is_flagged_before_it_is_allocated():
    script = Script(settings=SETTINGS | {"mapreduce.task.io.sort.mb": "700"})
    assert (script.alerts, script.view.diagnosis.cause) == (["wont-fit"], "sort-buffer")


def test_memory_outside_the_heap_is_flagged_before_the_limit():
    script = Script(container=1024).mapping()
    for child in range(0, 500, 20):
        script.sample(rss=400 + child, children_rss=child)
    assert (script.alerts, script.view.diagnosis.cause) == (["container-limit"], "off-heap")


def test_native_memory_is_told_by_its_addresses_while_the_heap_is_still_untouched():
    script = Script(container=1024).sample(10).mapping()
    for native in range(0, 160, 20):
        script.sample(rss=500 + native, vsize=3000 + native)
    assert script.alerts == ["container-limit"]
    assert script.view.diagnosis.summary.startswith("The memory is outside the heap")


@pytest.mark.parametrize(("mapped", "threads"), [(64, 0), (20, 20)], ids=["malloc arenas", "thread stacks"])
def test_addresses_that_are_only_reserved_are_not_native_memory(mapped, threads):
    script = Script(container=1024).mapping()
    for step in range(12):
        script.counts["threads"] = 10 + threads * step
        script.sample(rss=500 + 20 * step, vsize=3000 + mapped * step)
    assert script.alerts == []


def test_a_heap_that_is_merely_being_touched_is_not():
    script = Script(container=1024).mapping()
    for eden in range(200, 750, 20):
        script.young(110, eden_committed=eden, rss=eden + 220)
    assert script.alerts == []


def test_virtual_size_matters_only_if_it_was_once_under_the_limit():
    settings = SETTINGS | {"yarn.nodemanager.resource.memory.enforced": "false"}
    always, lately = (Script(container=1024, settings=settings).mapping() for _ in range(2))
    always.sample(20, vsize=3000).sample(vsize=3100)
    lately.sample(20, vsize=1500).sample(vsize=2140)
    assert (always.alerts, lately.alerts) == ([], ["container-limit"])


@pytest.mark.parametrize(("reason", "alerts"), [("physical", ["killed"]), ("preempted", [])])
def test_a_kill_may_be_told_late_and_counts_only_if_it_was_for_memory(reason, alerts):
    script = Script().mapping().exit()
    assert script.view.ending == "unknown"
    script.log("killed", reason)
    assert (script.view.ending, script.alerts) == ("killed", alerts)


def test_out_of_memory_names_the_first_frame_outside_the_jdk():
    frames = ("java.util.HashMap.resize(HashMap.java:1)", "com.example.Join.setup(Join.java:9)")
    script = Script().mapping().log("out_of_memory").log("out_of_memory", "Java heap space", frames).exit()
    assert "com.example.Join.setup" in script.view.alerts[0].message
    assert (script.view.ending, script.view.diagnosis.cause) == ("out-of-memory", "setup-data")


def test_a_reducer_is_compared_with_its_jobs_others():
    monitor = Monitor()
    scripts = [Script("reduce", monitor=monitor, pid=pid).young(5) for pid in (1, 2, 3)]
    for script, fetched in zip(scripts, (20, 20, 100), strict=True):
        script.log("segment", bytes=fetched * MIB, in_memory=1).log("reduce_input", bytes=0).log("last_pass")
        script.sample(eden_used=0).sample().young(5)
    for old in range(30, 200, 20):
        scripts[2].young(old)
    assert "5.0 times their data" in scripts[2].view.diagnosis.summary


@pytest.mark.parametrize(("calm_collections", "alerts"), [(0, []), (4, ["growing"])])
def test_overflow_of_the_survivors_is_growth_only_if_it_starts_late(calm_collections, alerts):
    script = Script().sample(survivor_committed=20).log("buffer_ready")
    for _ in range(calm_collections):
        script.young(110)
    for step in range(1, 6):
        script.young(110 + 12 * step, survivors=10)
    assert script.alerts == alerts


@pytest.mark.parametrize(
    ("left", "cause"),
    [([200, 420, 330, 580], "user-objects"), (range(130, 600, 20), "accumulation")],
    ids=["doubling", "piling up"],
)
def test_an_array_that_doubles_is_not_taken_for_objects_that_pile_up(left, cause):
    script = Script().mapping()
    for old in [110] * 5 + [*left]:
        script.full(old)
    script.log("out_of_memory", "Java heap space", ("com.example.Job.map(Job.java:9)",)).exit()
    assert script.view.diagnosis.cause == cause
