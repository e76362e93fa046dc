import re

import pytest

from hmtop import api
from hmtop.engines.mapreduce.formulas.buffers import shuffle_limits, spill_buffer
from hmtop.engines.mapreduce.formulas.terms import LoggedSizes
from hmtop.engines.mapreduce.jobconf import job_conf
from hmtop.formats.settings import load_settings
from hmtop.jvm.arithmetic import share_of
from hmtop.jvm.layout import ARRAY_HEADER
from hmtop.model.settings import Settings
from hmtop.text import GIB


def settings(**values):
    return Settings({}, values)


@pytest.mark.parametrize("model", ["corrected", "paper"])
def test_the_arrays_of_table_2_1(model):
    objects = api.predict({"io.sort.mb": 200}, hadoop=1, model=model).map.phases["map_spill"].objects
    sizes = [objects[name] + ARRAY_HEADER for name in ("kvbuffer", "kvindices", "kvoffsets")]
    assert sizes == [199_229_456, 7_864_336, 2_621_456]


def test_soft_limits_of_the_default_buffer():
    old, new = spill_buffer(settings(), 1), spill_buffer(settings(), 3)
    assert (old.soft_bytes, old.soft_records) == (79_691_776, 262_144)
    assert (new.soft_bytes, new.arrays()) == (83_886_080, {"kvbuffer": 104_857_600})


def test_percentages_are_32_bit_floats():
    assert share_of(175_000_000, 0.66) == 115_500_008


def test_hadoop_1_caps_the_shuffle_and_never_overshoots():
    limits = shuffle_limits(settings(), 1, 8 * GIB, LoggedSizes())
    assert limits.highest == limits.shuffle_bound == 1_503_238_528


def test_later_versions_admit_one_segment_past_the_limit():
    assert shuffle_limits(settings(), 3, GIB, LoggedSizes()).highest == pytest.approx(0.875 * GIB)


def test_the_reduce_buffer_is_a_share_of_the_heap_in_1_and_of_the_limit_since():
    half = settings(**{"mapreduce.reduce.input.buffer.percent": "0.5"})
    buffers = [shuffle_limits(half, hadoop, GIB, LoggedSizes()).reduce_buffer / GIB for hadoop in (1, 2)]
    assert buffers == pytest.approx([0.5, 0.35])


def logged(path, pattern):
    return [int(number) for number in re.search(pattern, path.read_text()).groups()]


def real_settings(folder):
    return Settings({}, job_conf(load_settings([folder / "job.xml"])).settings)


def test_the_limits_that_a_real_mapper_logged(real_files):
    case = real_files / "oomcases/map-spill-oom"
    buffer = spill_buffer(real_settings(case), 1)
    assert [buffer.soft_bytes, buffer.kvbuffer] == logged(case / "syslog", r"data buffer = (\d+)/(\d+)")
    assert [buffer.soft_records, buffer.kvoffsets // 4] == logged(
        case / "syslog", r"record buffer = (\d+)/(\d+)"
    )


def test_the_limits_that_a_real_reducer_logged(real_files):
    case = real_files / "oomcases/shuffle-oom"
    reducer = api.predict(conf=[case / "job.xml"]).reduce
    limits = shuffle_limits(real_settings(case), 1, reducer.max_heap, LoggedSizes())
    expected = logged(case / "syslog", r"MemoryLimit=(\d+), MaxSingleShuffleLimit=(\d+)")
    assert [reducer.shuffle_bound, limits.single] == expected


def test_the_soft_limit_that_a_real_hadoop_2_mapper_logged(real_files):
    log = real_files / "syslog/container_1519385105809_0001_01_000002.syslog"
    assert [spill_buffer(settings(), 2).soft_bytes] == logged(log, r"soft limit at (\d+)")
