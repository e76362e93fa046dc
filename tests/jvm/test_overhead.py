import pytest

from hmtop.engines.mapreduce.formulas import process
from hmtop.engines.mapreduce.formulas.context import settle
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.events.jvm import Geometry
from hmtop.jvm.layout import Host, complete
from hmtop.jvm.overhead import overhead
from hmtop.model.assumptions import Assumptions
from hmtop.text import GIB, MIB


def beside(collector, xmx, java, **more):
    return overhead(complete(Geometry(collector, xmx), (), Host(java, 64 * GIB, 2)), java, **more)


def test_it_grows_with_the_heap_by_the_collectors_tables():
    growth = {each: beside(each, 9 * GIB, 17) - beside(each, GIB, 17) for each in ("serial", "g1")}
    assert growth == pytest.approx({"serial": 0.0033 * 8 * GIB, "g1": 0.038 * 8 * GIB}, rel=0.02)


@pytest.mark.parametrize(
    ("collector", "gib", "early", "measured"),
    [("cms", 1, 0, 80), ("cms", 3, 0, 313), ("cms", 8, 0, 675), ("g1", 8, 0, 471), ("g1", 2, 8 << 20, 299)],
)
def test_java_8_takes_what_real_jvms_took_when_half_full(collector, gib, early, measured):
    modelled = beside(collector, gib * GIB, 8, threads=6, metaspace=0, filled=0.5, early=early)
    assert modelled == pytest.approx(measured * MIB, rel=0.15)


def test_only_zgc_without_generations_counts_its_heap_three_times():
    assert beside("zgc", GIB, 21) - beside("zgc", GIB, 21, flags=["-XX:+ZGenerational"]) == 2 * GIB
    assert beside("zgc", GIB, 25) < GIB / 4


def test_a_streaming_task_needs_room_for_its_child():
    piped = {"mapred.mapper.class": "org.apache.hadoop.streaming.PipeMapper"}
    mapper, reducer = (
        settle(AttemptInputs(kind, settings=piped), Assumptions()) for kind in ("map", "reduce")
    )
    assert process.off_heap(mapper, GIB) - process.off_heap(reducer, GIB) == process.CHILD
