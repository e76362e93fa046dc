import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hmtop.analyzer import captions as words
from hmtop.analyzer.arrangement import arrange_latest, has_room_for_agent
from hmtop.events.contents import ClassCount, HeapSnapshot
from hmtop.text import MIB
from tests.monitor.script import Script


def look(script, sizes, forced=False):
    """Feeds a snapshot of these MiB by class, and arranges it."""
    rows = sorted((ClassCount(name, 1000, mb * MIB) for name, mb in sizes.items()), key=lambda r: -r.size)
    script.t += 5
    script.feed(HeapSnapshot(script.t, script.key, forced, sum(sizes.values()) * MIB, classes=tuple(rows)))
    return arrange_latest(script.monitor.summary(script.view.key))


def suspect():
    """First seen with 160 MiB in Old, so nothing says how they got there."""
    return Script().log("buffer_ready").young(160)


def found(heap):
    return {part.name: (round(part.low / MIB), round(part.high / MIB)) for part in heap.parts}


@pytest.mark.parametrize(("kept", "verdict"), [(1, "ok"), (90, "over")])
def test_a_forced_snapshot_settles_a_suspect_and_an_ordinary_one_does_not(kept, verdict):
    script = suspect()
    assert script.view.verdict == "suspect"
    look(script, {"byte[]": 110, "my.Row": 90})
    assert script.view.verdict == "suspect"
    look(script, {"byte[]": 110, "my.Row": kept}, forced=True)
    assert script.view.verdict == verdict
    assert script.full(110 + kept).sample().view.verdict == verdict


def test_the_sort_buffer_is_split_from_the_other_arrays_only_if_it_fits():
    heap = look(Script().mapping(), {"byte[]": 108, "my.Row": 60}, forced=True)
    rows = [(row.name, row.size // MIB, row.owner) for row in heap.rows]
    assert rows == [("byte[]", 100, "kvbuffer"), ("my.Row", 60, "user code"), ("byte[]", 8, "")]
    assert found(look(Script().mapping(), {"byte[]": 50}))["sort_buffer"] == (0, 0)


def test_without_a_collection_user_objects_are_a_range_that_the_last_one_bounds():
    script = suspect().sample(eden_used=100)
    heap = look(script, {"byte[]": 110, "my.Row": 152})
    user, temporary = found(heap)["user"], found(heap)["temporary"]
    assert user[0] < 45 < user[1] < 110
    assert user[1] + temporary[0] == pytest.approx(262 - 100 - found(heap)["baseline"][0], abs=1)


@given(st.integers(0, 400), st.integers(0, 400), st.booleans(), st.sampled_from(["map", "reduce", None]))
def test_the_parts_and_the_rows_each_add_up_to_the_heap(arrays, rows, forced, kind):
    heap = look(Script(kind).mapping(), {"byte[]": arrays, "my.Row": rows}, forced)
    *settled, temporary = heap.parts
    assert all(0 <= part.low <= part.high for part in heap.parts)
    assert sum(part.low for part in settled) + temporary.high == (arrays + rows) * MIB
    assert sum(row.size for row in heap.rows) == (arrays + rows) * MIB


def test_growth_is_between_snapshots_of_the_same_kind():
    script = Script().mapping()
    look(script, {"byte[]": 110, "my.Row": 20}, forced=True)
    assert look(script, {"byte[]": 300, "my.Row": 70}).growth is None
    heap = look(script, {"byte[]": 110, "my.Row": 50}, forced=True)
    assert words.finding(heap) == "my.Row is user code's largest class: 50M, +30M in 10 s."


@pytest.mark.parametrize(
    ("sizes", "forced", "named"),
    [
        ({"byte[]": 200, "my.Row": 20}, True, "my.Row"),
        ({"byte[]": 108, "java.lang.String": 80}, True, "java.lang.String"),
        ({"byte[]": 108, "java.lang.String": 80}, False, None),
        ({"byte[]": 108, "my.Mapper": 1}, True, None),
    ],
)
def test_the_class_that_is_named(sizes, forced, named):
    row = words.main_class(look(Script().mapping(), sizes, forced))
    assert (row and row.name) == named


def test_rss_that_nothing_explains():
    script = Script().mapping().sample(seconds=10, rss=1100, metaspace=20, direct=50, children_rss=30)
    lines = dict(words.vitals(script.monitor.summary(script.view.key)))
    assert lines["RSS"] == "1100M: heap ≤900M, metaspace 20M, direct 50M, children 30M, unexplained ≥100M"


def test_a_task_that_is_nearly_full_gets_no_agent():
    view = Script(container=1024).mapping().view
    assert has_room_for_agent(view)
    assert not has_room_for_agent(replace(view, rss=900 * MIB))
    assert not has_room_for_agent(replace(view, live_high=view.max_heap - 10 * MIB))
