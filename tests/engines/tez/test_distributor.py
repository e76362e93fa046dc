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
