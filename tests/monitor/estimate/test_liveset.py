from hmtop.events.contents import HeapSnapshot
from hmtop.events.jvm import Attempt
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB
from tests.monitor.script import SETTINGS, Script


def test_a_full_eden_is_not_held_against_a_task():
    task = Script().mapping().sample(eden_used=200).view
    assert task.verdict == "ok"
    assert 100 * MIB <= task.live_low <= 112 * MIB <= task.live_high < 125 * MIB


def test_before_any_collection_a_large_usage_is_unknown():
    task = Script().log("buffer_ready").sample(eden_used=190).view
    assert task.verdict == "unknown"
    assert "No collection yet" in task.reason


def test_suspect_is_settled_either_way_by_a_full_collection():
    garbage, live = (Script().mapping().young(125).young(140) for _ in range(2))
    assert garbage.view.verdict == "suspect"
    assert garbage.full(111).view.verdict == "ok"
    assert live.full(250).view.verdict == "over"
    assert "over-resident" in live.alerts
    assert "after a full GC" in live.view.reason


def test_over_holds_until_the_phase_ends_and_is_remembered():
    script = Script().mapping().full(250).full(111)
    assert script.view.verdict == "over"
    assert script.log("flush").log("merge").sample().view.verdict == "ok"
    assert (script.exit().view.verdict, script.view.ending) == ("over", "unknown")


def test_what_a_full_collection_may_leave_behind_proves_nothing():
    assert Script().mapping().full(150).view.verdict == "suspect"


def test_a_full_collection_that_jstat_sees_begin_proves_nothing():
    script = Script().log("buffer_ready").sample(source="jstat", old_used=590)
    script.counts["full_count"] += 1  # and no time yet
    assert script.sample(source="jstat").view.verdict != "over"


def test_a_dead_copy_of_the_buffer_is_not_growth():
    script = Script().sample(eden_used=130).log("buffer_ready").young(211).young(211)
    assert (script.view.verdict, script.alerts) == ("ok", [])


def test_a_buffer_that_stays_in_the_survivors_can_leave_a_copy_at_each_collection():
    script = Script().sample(eden_used=130, survivor_committed=256).log("buffer_ready")
    script.young(100, survivors=112).young(200, survivors=112).young(200, survivors=112)
    assert (script.view.verdict, script.alerts) == ("ok", [])


def test_a_copy_that_died_in_the_survivors_does_not_hide_a_later_leak():
    script = Script().sample(eden_used=130, survivor_committed=256).log("buffer_ready")
    script.young(100, survivors=112).young(110).young(170)
    assert script.view.live_high >= 170 * MIB


def test_a_copy_made_before_the_log_told_of_the_buffer_proves_nothing():
    script = Script().sample(eden_used=130).young(211).log("buffer_ready").young(211).young(211)
    assert script.alerts == []


def test_a_dead_copy_beside_other_survivors_proves_nothing():
    script = Script().sample(eden_used=190).log("buffer_ready").young(211, survivors=25).young(212)
    assert (script.view.verdict, script.alerts) == ("suspect", [])


def test_a_buffers_worth_of_excess_at_first_sight_is_not_taken_for_a_copy():
    assert Script().log("buffer_ready").young(211).young(211).view.verdict == "suspect"


def test_regions_that_g1_failed_to_evacuate_prove_nothing():
    script = Script(collector="g1").mapping().sample(eden_committed=780).young(400, survivors=8)
    assert (script.view.verdict, script.alerts) == ("suspect", [])
    assert Script(collector="g1").mapping().sample(eden_committed=300).young(400).view.verdict == "over"


def test_a_guessed_buffer_size_never_gives_over():
    script = Script(settings={}).mapping().full(400)
    assert (script.view.verdict, script.alerts) == ("suspect", [])
    assert "assumed" in script.view.reason


def test_the_tolerance_can_be_set():
    lenient = Monitor(Assumptions(tolerance=2.0))
    assert Script(monitor=lenient).mapping().full(250).view.verdict == "ok"


def reducing(old):
    script = (
        Script("reduce")
        .young(5)
        .log("shuffle_limits", limit=560 * MIB, single=140 * MIB, threshold=370 * MIB)
    )
    for _ in range(8):
        script.log("segment", bytes=50 * MIB, in_memory=1)
    script.young(old).log("final_merge").log("reduce_input", segments=0, bytes=0).log("last_pass")
    return script.sample(eden_used=120).sample().sample()


def test_merged_segments_in_old_are_written_off_but_a_hot_key_is_not():
    script = reducing(old=410)
    assert (script.view.phase, script.young(410).view.verdict) == ("reduce", "ok")
    assert script.young(480).view.verdict != "ok"


def test_merged_segments_that_are_promoted_after_all_prove_nothing():
    script = reducing(old=310).young(410)
    assert (script.view.verdict, script.alerts) == ("ok", [])


def test_marking_cycles_prove_what_outlasts_them():
    script = Script(collector="g1").log("buffer_ready").young(400)
    assert script.view.verdict == "suspect"
    for _ in range(3):
        script.counts["concurrent_count"] += 2
        script.young(400)
    assert script.view.verdict == "over"
    assert "marking" in script.view.reason


def test_a_forced_histogram_settles_it():
    script = Script().mapping().young(125).young(140)
    script.feed(HeapSnapshot(script.t, script.key, forced=True, total=112 * MIB))
    assert (script.view.verdict, script.view.live_high) == ("ok", 112 * MIB)
    assert script.full(140).view.verdict == "ok"  # the counters include what the collector left in place


def test_a_missing_reading_is_a_gap_not_a_zero():
    task = Script().mapping().sample(old_used=None).view
    assert (task.verdict, task.old_used, task.live_high) == ("unknown", None, None)


def second_attempt_met_late(full_at):
    script = Script()
    script.feed(Attempt(script.t, script.key, "attempt_1_0001_m_000002_0", "map", "job", SETTINGS))
    return script.log("buffer_ready").sample(seconds=120, old_used=400, full_at=full_at).young(400)


def test_only_the_last_buffer_is_written_off_when_a_reused_jvms_attempt_was_not_seen_to_begin():
    script = second_attempt_met_late(full_at=None)
    assert 300 * MIB <= script.view.live_high < 400 * MIB
    assert (script.view.verdict, script.alerts) == ("suspect", [])


def test_nothing_is_written_off_once_a_full_collection_has_cleared_earlier_attempts():
    assert second_attempt_met_late(full_at=60).view.live_high >= 400 * MIB
