from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.terms import LoggedSizes, MapFlow
from hmtop.engines.mapreduce.saved.counter_names import KNOWN
from hmtop.events.jvm import Collector, Geometry
from hmtop.model.profile import Profile, Terms, matching
from hmtop.text import GIB, MIB
from tests.engines.mapreduce.tasks import origins, task

SORT_MB = "mapreduce.task.io.sort.mb"
GROWING = Terms(robj_per_input_record=50, input_records=1000, bytes_per_input_record=100)


def beyond_baseline(prediction):
    return {
        name: (phase.resident - prediction.baseline - phase.objects.get("fetchers", 0)) / MIB
        for name, phase in prediction.phases.items()
    }


def test_the_buffer_is_there_from_setup_through_the_merge():
    assert beyond_baseline(task()) == {"setup": 100, "map_spill": 100, "merge": 100}
    assert beyond_baseline(task(gc="g1"))["map_spill"] == 101


def test_hadoop_1_keeps_only_the_index_arrays_in_the_merge():
    assert beyond_baseline(task(hadoop="1.2.1"))["merge"] == 5


def test_a_map_only_job_has_no_buffer_and_no_merge():
    assert beyond_baseline(task("map", {"mapred.reduce.tasks": 0})) == {"setup": 0, "map_spill": 0}


def test_a_native_buffer_is_off_the_heap_only_once_it_is_certain():
    native = "org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator"
    listed = {keys.OUTPUT_COLLECTOR.name: f"{native},org.apache.hadoop.mapred.MapTask$MapOutputBuffer"}
    assert task("map", listed).sort_buffer == 100 * MIB
    assert task("map", listed, logged=LoggedSizes(collector_class=native)).sort_buffer == 0


def test_an_uber_task_has_the_masters_heap_and_a_larger_baseline():
    uber = task(role="master")
    assert (uber.heap.xmx, uber.container) == (GIB, 1536 * MIB)
    assert uber.baseline > task().baseline


def test_the_user_outranks_the_log_which_outranks_job_xml():
    cases = [
        {},
        {"logged": LoggedSizes(sort_mb=200)},
        {"logged": LoggedSizes(sort_mb=200), "overrides": {SORT_MB: 300}},
    ]
    predictions = [task("map", {SORT_MB: 50}, **case) for case in cases]
    assert [each.sort_buffer // MIB for each in predictions] == [50, 200, 300]
    assert [origins(each)[SORT_MB] for each in predictions] == ["job.xml", "log", "override"]


@pytest.mark.parametrize("value", ["2048", "100m", "-1", "${unset}"])
def test_a_refused_value_gives_way_to_an_assumed_default(value):
    prediction = task("map", {SORT_MB: value})
    assert (prediction.sort_buffer, origins(prediction)[SORT_MB]) == (100 * MIB, "assumed")


def test_a_running_jvm_keeps_its_heap_unless_an_override_would_launch_another():
    running = {"heap": Geometry("g1", 500 * MIB), "logged": LoggedSizes(shuffle_limit=350 * MIB)}
    assert task("reduce", overrides={SORT_MB: 5}, **running).shuffle_limit == 350 * MIB
    larger = task("reduce", overrides={"mapreduce.reduce.java.opts": "-Xmx1000m"}, **running)
    assert (larger.heap.collector, larger.shuffle_limit) == ("g1", pytest.approx(700 * MIB))


def test_with_no_dataflow_a_reducer_gets_the_highest_reservation():
    prediction = task("reduce", {"mapreduce.reduce.input.buffer.percent": 0.5})
    held = beyond_baseline(prediction)
    assert held["shuffle_sort"] == pytest.approx(0.875 * prediction.max_heap / MIB)
    assert held["reduce"] == pytest.approx(0.35 * prediction.max_heap / MIB)


def test_logged_segments_replace_the_bounds():
    logged = LoggedSizes(shuffled_bytes=40 * MIB, retained_bytes=10 * MIB)
    assert beyond_baseline(task("reduce", logged=logged)) == {"shuffle_sort": 40, "reduce": 10}


def test_partial_counters_never_lower_a_reducers_line():
    early = {"counters": {"REDUCE_SHUFFLE_BYTES": MIB}, "progress": 0.2}
    job = {"maps": 4, "maps_completed": 3, "MAP_OUTPUT_MATERIALIZED_BYTES": 30 * MIB}
    assert beyond_baseline(task("reduce", job_counters=job, **early)) == beyond_baseline(task("reduce"))
    finished = task("reduce", job_counters=job | {"maps_completed": 4}, **early)
    assert beyond_baseline(finished)["shuffle_sort"] == 30


@pytest.mark.parametrize(
    ("known", "records"),
    [
        ({}, 1000),
        ({"logged": LoggedSizes(split_bytes=800_000)}, 8000),
        ({"counters": {"MAP_INPUT_RECORDS": 500}, "progress": 0.0667}, 5000),
    ],
)
def test_a_growing_term_is_taken_at_the_end_of_the_input(known, records):
    prediction = task(assume={"profiles": (Profile(methods={"map": GROWING}),)}, **known)
    assert prediction.phases["map_spill"].objects["rObj(map)"] == 50 * records


def test_little_garbage_means_a_lower_peak():
    def peak(per_record):
        profile = Profile(methods={"map": Terms(tobj_per_input_record=per_record)})
        prediction = task(counters={"MAP_INPUT_RECORDS": 10**6}, assume={"profiles": (profile,)})
        return prediction.phases["map_spill"].peak

    assert peak(1) < peak(10_000) == task().phases["map_spill"].peak


def test_a_merge_may_meet_the_full_eden_of_the_map_before_it():
    busy = Profile(methods={"map": Terms(tobj_per_input_record=MIB)})
    phases = task("map", flow=MapFlow(input_records=300), assume={"profiles": (busy,)}).phases
    assert phases["merge"].peak >= phases["map_spill"].peak > phases["setup"].peak


def test_g1_commits_more_heap_for_a_task_whose_objects_it_must_copy():
    loading = Profile(methods={"setup": Terms(50 * MIB)})
    plain, grown = (
        task("map", gc="g1", assume={"profiles": profiles}).phases["map_spill"].new.peak
        for profiles in ((), (loading,))
    )
    assert grown > 1.5 * plain


def test_the_closest_profile_with_the_right_classes_is_chosen():
    any_job, etl = Profile(name="any"), Profile("etl-*", {"mapper": "a.Join"}, name="etl")
    joining = keys.user_classes({keys.OLD_MAPPER.name: "a.Join"})
    assert matching([any_job, etl], "etl-7", joining) is etl
    assert matching([any_job, etl], "report", joining) is any_job
    assert matching([etl], "etl-7", keys.user_classes({keys.MAPPER.name: "a.Other"})) is None
    assert matching([Profile("etl-*", named=True)], "report", joining)


def test_hive_is_allowed_its_tables_and_its_aggregation():
    hive = {"mapred.mapper.class": "org.apache.hadoop.hive.ql.exec.mr.ExecMapper"}
    phase = task("map", hive, gc="g1").phases["map_spill"]
    assert phase.allowance == 410 * MIB + 50_000_000 + phase.objects["Hive's plan"]
    off = task("map", hive | {"hive.map.aggr": "false", "hive.auto.convert.join": "false"})
    assert off.phases["map_spill"].allowance == phase.objects["Hive's plan"]


def test_pig_bags_are_allowed_only_what_old_has_left():
    pig = {"mapreduce.map.class": "org.apache.pig.Map", "mapreduce.combine.class": "org.apache.pig.Combine"}
    roomy, crowded = task("map", pig), task("map", pig | {SORT_MB: 500})
    assert roomy.phases["map_spill"].objects["Pig bags"] == pytest.approx(0.2 * roomy.max_heap)
    assert crowded.phases["map_spill"].resident == crowded.heap.old_max


VALUES = st.sampled_from(
    ["0", "1", "-1", "0.5", "1e9", "2047", "true", "x", "", "9" * 18, "-Xmx0 -Xms9t", "-Xmx1 -Xmn1t"]
)
FLAGS = st.sampled_from(
    [
        "",
        "-Xmx3m",
        "-Xmx9999999999t",
        "-XX:G1HeapRegionSize=1",
        "-XX:NewSize=9g",
        "-Xmn1",
        "-XX:G1MaxNewSizePercent=900",
        "-XX:SurvivorRatio=999999999",
    ]
)


@given(
    kind=st.sampled_from(["map", "reduce"]),
    settings=st.dictionaries(st.sampled_from(sorted(keys.KEYS)), VALUES, max_size=30),
    flags=FLAGS,
    gc=st.sampled_from(get_args(Collector)),
    hadoop=st.sampled_from(["", "0.20", "1", "2", "3"]),
    counters=st.dictionaries(
        st.sampled_from(sorted(KNOWN)), st.sampled_from([0, 1, 10**6, 2**62]), max_size=20
    ),
    progress=st.none() | st.floats(0, 1),
    model=st.sampled_from(["corrected", "paper"]),
)
def test_any_input_gives_figures_that_add_up(kind, settings, flags, gc, hadoop, counters, progress, model):
    settings = {keys.CHILD_OPTS.name: flags} | settings
    prediction = task(
        kind, settings, gc=gc, hadoop=hadoop, counters=counters, progress=progress, assume={"model": model}
    )
    for phase in prediction.phases.values():
        assert phase.resident == phase.new.resident + phase.old.resident == sum(phase.objects.values())
        assert 0 <= min(phase.resident, prediction.max_heap) <= phase.peak <= prediction.max_heap
