import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hmtop.diagnosis.from_run import advice_from
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.from_job import diagnose_job
from hmtop.engines.mapreduce.advice.risks import job_risks
from hmtop.engines.mapreduce.formulas.jobflow import Dataflow
from hmtop.engines.mapreduce.formulas.whole_job import Platform, StatedJob, predict_job
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord, attempt_failure
from hmtop.events.jvm import Geometry
from hmtop.model.assumptions import Assumptions
from hmtop.model.profile import Profile, Terms
from hmtop.text import GIB, MIB

SORT_MB, OPTS, MEMORY = "mapreduce.task.io.sort.mb", "mapreduce.map.java.opts", "mapreduce.map.memory.mb"
WHOLE = {keys.COPIES.name: 5}
KILL = (
    "is running beyond {} memory limits. 1.1 GB of 1 GB physical memory used; 2.7 GB of 2.1 GB virtual memory"
    " used"
)


def forecast(settings, *attempts, hadoop=3, gc="g1", dataflow=None, profiles=()):
    named = keys.KEYS.allowed({name: str(value) for name, value in settings.items()})
    job = StatedJob(
        JobRecord(settings=named, attempts=attempts, hadoop=hadoop),
        dataflow or Dataflow(),
        Platform(Geometry(gc)),
    )
    return predict_job(job, Assumptions(profiles=profiles))


def advice(settings, *attempts, **arguments):
    return advice_from(diagnose_job(forecast(WHOLE | settings, *attempts, **arguments)))


def values(advice):
    return {change.key: change.value for change in advice.changes}


def mapper(number=0, rss=None, failure=None):
    state = "failed" if failure else "succeeded"
    return AttemptRecord(
        f"attempt_1_1_m_{number}_0", "map", state, failure=attempt_failure(failure or ""), sampled_rss=rss
    )


@pytest.mark.parametrize("hadoop", [1, 2, 3])
def test_stock_settings_are_left_alone(hadoop):
    assert values(advice({}, hadoop=hadoop, gc="parallel")) == {}


def test_a_map_whose_bytes_were_not_counted_makes_no_other_look_skewed():
    counted = replace(mapper(0), counters={"MAP_INPUT_RECORDS": 10**6, "MAP_OUTPUT_RECORDS": 10**6})
    found = job_risks(forecast({}, counted, mapper(1, failure=KILL.format("physical"))))
    assert {finding.code for finding in found} & {"memory-failure", "skewed-attempt"} == {"memory-failure"}


def test_a_history_bounds_no_peak_so_nothing_shrinks():
    result = advice({MEMORY: 8192}, mapper(0, 300 * MIB), mapper(1, 1200 * MIB))
    assert values(result) == {}
    assert "no attempt's RSS passed 1200M" in " ".join(result.notes)


def test_hadoop_1_gets_its_own_keys():
    result = advice({"io.sort.mb": 600, "mapred.child.java.opts": "-Xmx800m"}, hadoop=1, gc="parallel")
    assert values(result) == {"io.sort.mb": "240"}


def test_hadoop_2_is_told_its_heap_as_well_as_its_container():
    result = advice({}, mapper(failure="Error: Java heap space"), hadoop=2, dataflow=Dataflow(reducers=0))
    assert values(result) == {OPTS: "-Xmx832m", MEMORY: "1280"}
    assert not result.changes[0].verified


def test_growth_gets_no_more_than_the_largest_container():
    leaking = Profile(methods={"map": Terms(robj_per_input_record=10_000)})
    settings = {"yarn.scheduler.maximum-allocation-mb": 8192}
    result = advice(settings, profiles=(leaking,), dataflow=Dataflow(input_size=GIB))
    assert int(values(result)[MEMORY]) <= 8192
    assert "grows with the input" in " ".join(result.notes)


def test_a_kill_for_virtual_size_gets_a_container_whose_limit_covers_it():
    result = advice({}, mapper(failure=KILL.format("virtual")))
    assert int(values(result)[MEMORY]) * 2.1 > 2700


def test_nothing_shrinks_for_a_kind_that_never_ran():
    result = advice({"mapreduce.reduce.memory.mb": 8192}, mapper(failure="Error: Java heap space"))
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
        each.message for each in job_risks(forecast(advised, **arguments)) if each.severity == "error"
    ] == []
