import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.engines.tez.distributor import PORTS, distribute
from hmtop.model.settings import Settings
from hmtop.text import GIB, MIB


def granted(ports, max_heap=GIB, hive=False, **stated):
    settings = Settings({f"tez.{key.replace('_', '.')}": value for key, value in stated.items()}, {})
    return [grant.granted for grant in distribute(ports, settings, max_heap, hive)]


def test_a_hive_reducer_gets_what_tez_logged():
    """Allocations=[out_Reducer 2:…:OUTPUT:0:0], [Map 1:…OrderedGroupedKVInput:INPUT:535088320:512155975]"""
    grants = distribute(["other", "merged_input"], Settings({}, {}), 764411904, hive=True)
    assert [grant[1:] for grant in grants] == [(0, 0), (535088320, 512155975)]


@pytest.mark.parametrize(
    ("hive", "outputs", "mb"),
    [
        (True, ["sorted_output"], [100]),
        (True, ["sorted_output"] * 3, [33, 33, 33]),
        (True, ["sorted_output", "unordered_output"], [50, 100]),
        (False, ["sorted_output"] * 2, [100, 100]),
    ],
)
def test_hive_alone_divides_the_sort_buffer_by_a_vertexs_outputs(hive, outputs, mb):
    grants = distribute(["other", *outputs], Settings({}, {}), GIB, hive)
    assert [grant.requested for grant in grants] == [0, *(each * MIB for each in mb)]


def test_a_request_from_the_log_is_not_divided_again_but_an_override_of_it_is():
    key, ports = "tez.runtime.io.sort.mb", ["other", "sorted_output", "sorted_output"]
    for overrides, mb in (({}, 50), ({key: "400"}, 200)):
        grants = distribute(ports, Settings(overrides, {}, {key: "50"}), GIB, hive=True)
        assert [grant.requested for grant in grants] == [0, mb * MIB, mb * MIB]


def test_without_scaling_each_gets_its_wish():
    ports = ["merged_input", "sorted_output"]
    assert granted(ports, runtime_io_sort_mb="500")[1] < 300 * MIB
    assert granted(ports, runtime_io_sort_mb="500", task_scale_memory_enabled="false")[1] == 500 * MIB


def test_stated_weights_shift_the_shares():
    ports = ["unordered_input", "sorted_output"]
    even = granted(ports, task_scale_memory_ratios="UNSORTED_INPUT:1,SORTED_OUTPUT:1")
    assert even[0] > 2 * granted(ports)[0]


@given(
    st.lists(st.sampled_from(PORTS), min_size=1, max_size=12), st.integers(64 * MIB, 64 * GIB), st.booleans()
)
def test_the_grants_leave_the_reserve(ports, max_heap, hive):
    assert sum(granted(ports, max_heap, hive)) <= 0.7 * max_heap
