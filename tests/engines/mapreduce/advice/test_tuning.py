import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.draft import Witnessed
from hmtop.engines.mapreduce.advice.risks import job_findings
from hmtop.engines.mapreduce.advice.tuning import advise
from hmtop.engines.mapreduce.formulas.jobflow import Dataflow
from hmtop.engines.mapreduce.formulas.whole_job import Platform, StatedJob, predict_job
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord
from hmtop.events.jvm import Geometry
from hmtop.model.assumptions import Assumptions
from hmtop.model.failure import Failure
from hmtop.model.profile import Profile, Terms
from hmtop.text import GIB, MIB

SORT_MB, OPTS, MEMORY = "mapreduce.task.io.sort.mb", "mapreduce.map.java.opts", "mapreduce.map.memory.mb"
FINE_STEPS = {"yarn.scheduler.minimum-allocation-mb": 128, "yarn.nodemanager.vmem-check-enabled": "false"}


def forecast(settings, *attempts, hadoop=3, gc="g1", dataflow=None, profiles=()):
    named = keys.KEYS.allowed({name: str(value) for name, value in settings.items()})
    job = StatedJob(
        JobRecord(settings=named, attempts=attempts, hadoop=hadoop),
        dataflow or Dataflow(),
        Platform(Geometry(gc)),
    )
    return predict_job(job, Assumptions(profiles=profiles))


def advice(settings, *attempts, evidence=None, **arguments):
    return advise(forecast(settings, *attempts, **arguments), {"map": evidence} if evidence else {})


def values(advice):
    return {change.key: change.value for change in advice.changes}


def mapper(number=0, rss=None, failure=None):
    state = "failed" if failure else "succeeded"
    return AttemptRecord(f"attempt_1_1_m_{number}_0", "map", state, failure=failure, sampled_rss=rss)


@pytest.mark.parametrize("hadoop", [1, 2, 3])
def test_stock_settings_are_left_alone(hadoop):
    assert values(advice({}, hadoop=hadoop, gc="parallel")) == {}


def test_settings_alone_say_what_they_cannot_tell():
    notes = " ".join(advice({}, hadoop=2, gc="parallel").notes)
    assert "With enough data, shuffle segments" in notes
    assert "No run was seen" in notes


def test_a_map_whose_bytes_were_not_counted_makes_no_other_look_skewed():
    counted = replace(mapper(0), counters={"MAP_INPUT_RECORDS": 10**6, "MAP_OUTPUT_RECORDS": 10**6})
    found = job_findings(forecast({}, counted, mapper(1, failure=Failure("physical"))))
    assert {finding.code for finding in found} & {"memory-failure", "skewed-attempt"} == {"memory-failure"}


def test_a_history_sizes_for_the_worst_attempt_and_is_unverified():
    changes = advice({MEMORY: 8192} | FINE_STEPS, mapper(0, 300 * MIB), mapper(1, 1200 * MIB)).changes
    container = next(change for change in changes if change.key == MEMORY)
    assert 1200 < int(container.value) < 2048
    assert int(container.value) % 128 == 0
    assert (container.verified, container.saves) == (False, (8192 - int(container.value)) * MIB)


def test_a_recording_verifies_a_smaller_heap():
    result = advice({MEMORY: 8192} | FINE_STEPS, mapper(0, 3 * GIB), evidence=Witnessed(held=100 * MIB))
    assert values(result) == {MEMORY: "512", OPTS: "-Xmx384m"}
    assert all(change.verified for change in result.changes)


def test_hadoop_1_gets_its_own_keys():
    result = advice({"io.sort.mb": 600, "mapred.child.java.opts": "-Xmx800m"}, hadoop=1, gc="parallel")
    assert values(result) == {"io.sort.mb": "430"}


def test_hadoop_2_is_told_its_heap_as_well_as_its_container():
    result = advice({}, mapper(failure=Failure("heap")), hadoop=2, dataflow=Dataflow(reducers=0))
    assert values(result) == {OPTS: "-Xmx816m"}
    assert not result.changes[0].verified


def test_a_leak_that_killed_the_task_needs_a_change_of_code():
    result = advice({}, mapper(failure=Failure("heap")), evidence=Witnessed(700 * MIB, accumulates=True))
    assert values(result) == {}
    assert "Only a change of code" in " ".join(result.notes)


def test_growth_past_the_largest_container_needs_a_change_of_code():
    leaking = Profile(methods={"map": Terms(robj_per_input_record=10_000)})
    settings = {"yarn.scheduler.maximum-allocation-mb": 8192}
    result = advice(settings, profiles=(leaking,), dataflow=Dataflow(input_size=GIB))
    assert MEMORY not in values(result)
    assert "change of code" in " ".join(result.notes)


def test_a_kill_for_virtual_size_gets_a_container_whose_limit_covers_it():
    result = advice({}, mapper(failure=Failure("virtual", 2700 * MIB)))
    assert int(values(result)[MEMORY]) * 2.1 > 2700


def test_nothing_shrinks_for_a_kind_that_never_ran():
    result = advice({"mapreduce.reduce.memory.mb": 8192}, mapper(failure=Failure("sort-buffer")))
    assert "mapreduce.reduce.memory.mb" not in values(result)


@given(
    settings=st.fixed_dictionaries(
        {},
        optional={
            SORT_MB: st.sampled_from([1, 100, 600, 2047, 4000]),
            MEMORY: st.sampled_from([256, 1024, 8192]),
            OPTS: st.sampled_from(["-Xmx64m", "-Xmx1g -Xms1g", "-Xmx6g", "-Xmx1.5g", "-Xms4g"]),
            "mapreduce.reduce.java.opts": st.sampled_from(["-Xmx200m", "-Xmx4g"]),
            "mapreduce.reduce.shuffle.input.buffer.percent": st.sampled_from([0.2, 0.99, 7]),
            "mapreduce.reduce.shuffle.merge.percent": st.sampled_from([0.1, 0.9]),
            "yarn.scheduler.minimum-allocation-mb": st.sampled_from([64, 1024]),
        },
    ),
    hadoop=st.sampled_from([1, 2, 3]),
    gc=st.sampled_from(["parallel", "g1"]),
    size=st.sampled_from([None, MIB, 20 * GIB]),
)
def test_following_the_advice_leaves_no_error(settings, hadoop, gc, size):
    arguments = {"hadoop": hadoop, "gc": gc, "dataflow": Dataflow(input_size=size)}
    advised = settings | values(advice(settings, **arguments))
    assert [
        each.message for each in job_findings(forecast(advised, **arguments)) if each.severity == "error"
    ] == []
