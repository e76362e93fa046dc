import pytest

from hmtop import api
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow
from hmtop.model.profile import Profile, Terms
from hmtop.text import MIB
from tests.engines.mapreduce.tasks import task

HEAP = {"mapred.child.java.opts": "-Xmx1000m"}
PROFILE = Profile(
    methods={
        "setup": Terms(7 * MIB),
        "map": Terms(5 * MIB, tobj_per_input_record=MIB, tobj_per_output_record=0),
        "combine": Terms(3 * MIB),
        "reduce": Terms(2 * MIB, tobj_per_input_record=0),
    }
)


def paper(kind, flow, settings=None):
    assume = {"model": "paper", "profiles": (PROFILE,)}
    return task(kind, HEAP | (settings or {}), flow=flow, assume=assume)


def figures(prediction):
    return {name: (phase.resident / MIB, phase.peak / MIB) for name, phase in prediction.phases.items()}


def test_the_map_stage_as_printed():
    prediction = paper("map", MapFlow(input_records=50, output_records=300_000, output_bytes=3_000_000))
    assert prediction.dataflow["SpillTimes"] == 2
    assert figures(prediction) == {"setup": (7, 7), "map_spill": (108, 161), "merge": (3, 164)}
    assert prediction.phases["map_spill"].old.resident == 100 * MIB


def test_the_printed_remainder_loses_a_full_last_spill():
    prediction = paper("map", MapFlow(output_records=2 * 262_144, output_bytes=MIB))
    assert prediction.dataflow["memCombineOutRecs"] == 262_144


def test_the_reduce_stage_as_printed():
    prediction = paper("reduce", ReduceFlow(800 * MIB), {"mapred.job.reduce.input.buffer.percent": 0.5})
    assert (prediction.shuffle_limit, prediction.dataflow["MergeTimes"]) == (700 * MIB, 2)
    assert figures(prediction) == {"shuffle_sort": (703, 806), "reduce": (pytest.approx(340), 1000)}


def test_the_driver_collects_every_reducers_output(tmp_path):
    profile = tmp_path / "driver.json"
    profile.write_text(
        '{"format": "hmtop-profile", "version": 1, "methods": {"collect": {"robj_per_input_record": 40}}}'
    )
    flow = api.Dataflow(input_size=10**9, reducers=4, reduce_ratio=0.5)
    assert api.predict(dataflow=flow, profile=profile).driver.phases["collect"].resident == 5 * 10**6 * 40
