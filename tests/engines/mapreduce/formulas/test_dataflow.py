import pytest

from hmtop.engines.mapreduce.formulas import counted, dataflow
from hmtop.engines.mapreduce.formulas.buffers import ShuffleLimits, SpillBuffer
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow
from tests.engines.mapreduce.tasks import task

HUNDRED_RECORDS = SpillBuffer(kvbuffer=12_500, soft_bytes=10_000)
LIMITS = ShuffleLimits(shuffle_bound=700, single=175, merge_queue=462, reduce_buffer=250, highest=875)
TABLE_2_1 = {
    "MAP_INPUT_RECORDS": 3_964,
    "MAP_OUTPUT_RECORDS": 10_486_900,
    "MAP_OUTPUT_BYTES": 10_486_900 * 10,
    "COMBINE_INPUT_RECORDS": 12_114_758,
    "COMBINE_OUTPUT_RECORDS": 2_342_038,
}


def spills(records, factor=10, **flow):
    return dataflow.spills(MapFlow(None, None, records, records * 84, **flow), HUNDRED_RECORDS, factor, 3)


def shuffle(*segments, hadoop=3, factor=10):
    return dataflow.shuffle(ReduceFlow(None, segments), LIMITS, hadoop, factor, 1000)


def test_the_mapper_of_table_2_1_spills_21_times():
    counts = task("map", {"io.sort.mb": 200}, hadoop="1", counters=TABLE_2_1).dataflow
    assert (counts["spillRecords"], counts["SpillTimes"]) == (524_288, 21)
    assert TABLE_2_1["MAP_OUTPUT_RECORDS"] + counts["diskCombineInRecs"] == TABLE_2_1["COMBINE_INPUT_RECORDS"]
    assert counts["memCombineOutRecs"] + counts["diskCombineOutRecs"] == TABLE_2_1["COMBINE_OUTPUT_RECORDS"]


@pytest.mark.parametrize(("records", "times"), [(0, 0), (1, 1), (100, 1), (101, 2), (200, 2)])
def test_an_exact_division_adds_no_spill_and_loses_no_record(records, times):
    assert (spills(records).spill_times, spills(records).mem_combine_out) == (times, records)


def test_spilled_records_count_every_merge_pass():
    assert spills(100).spilled_records == 100
    assert spills(1000).spilled_records == 2000
    # Eleven files: the two smallest are merged first, so that the last pass has ten.
    assert spills(1050).spilled_records == 2100 + 150
    assert spills(900, factor=3).spilled_records == 3 * 900


def test_the_combiner_joins_the_merge_only_from_minspills():
    ratios = {"combine_ratio": 0.5, "merge_combine_ratio": 0.5}
    assert [spills(records, **ratios).output_records for records in (200, 400)] == [100, 100]


def test_merges_round_down_and_whole_segments_are_retained():
    result = shuffle((100, 14))
    assert (result.merge_times, result.merged, result.retained, result.highest) == (2, 1000, 200, 800)


def test_large_segments_bypass_memory():
    assert shuffle((176, 50)).highest == 0
    assert shuffle((176, 50), (10, 3)).highest == 30
    assert [shuffle((175, 1), hadoop=hadoop).highest for hadoop in (2, 3)] == [0, 175]


def test_leftovers_stay_in_memory_when_the_disk_merge_has_one_pass():
    assert shuffle((500, 10), (100, 4)).retained == 400
    assert shuffle((500, 11), (100, 4)).retained == 200


def test_compressed_output_is_expanded_for_the_shuffle():
    job = {"MAP_OUTPUT_RECORDS": 1000, "MAP_OUTPUT_BYTES": 98_000, "MAP_OUTPUT_MATERIALIZED_BYTES": 25_000}
    assert counted.expansion(job) == 4
    assert counted.expansion(job | {"MAP_OUTPUT_MATERIALIZED_BYTES": 100_006}) == 1
