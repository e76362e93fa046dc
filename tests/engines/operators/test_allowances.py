"""Lines as Hive 4.0.1 and 2.3.9, Pig 0.17, ORC and Parquet word them, through a MapReduce task's ledger."""

import pytest

from hmtop.engines.operators.allowances import AGGREGATION, BAGS, READER, TABLES, WRITERS
from hmtop.events.jvm import Counters
from hmtop.text import GIB, MIB
from tests.engines.mapreduce.running import Running

HIVE = {"mapred.mapper.class": "org.apache.hadoop.hive.ql.exec.mr.ExecMapper"}
PIG = {"mapreduce.job.map.class": "org.apache.pig.backend.hadoop.PigGenericMapReduce$Map"}
MAP = "MapOperator: Initializing Operator: MAP[0]"
GROUP_BY = "GroupByOperator: Initializing Operator: GBY[2]"
VECTORIZED = "VectorGroupByOperator: Initializing Operator: GBY[25]"
LIMIT = "GroupByOperator: Max hash table memory: 300000000 bytes"
JOIN = (
    "VectorMapJoinOperator: Initializing Operator: MAPJOIN[24]",
    "MapJoinOperator: Load back 1 hashtable file from tmp file uri: file:/c/MapJoin-mapfile01--.hashtable",
)
SINK = "VectorReduceSinkOperator: Initializing Operator: RS[26]"
ORC = "ORC writer created for path: file:/t/-tmp.000000_0 with stripeSize: 67108864 options: Compress: ZLIB"
THRESHOLD = (
    "SpillableMemoryManager: Selected heap (G1 Old Gen) of size 859832320 to monitor."
    " collectionUsageThreshold = 601882624, usageThreshold = 601882624"
)
PIG_STARTS = (
    "PigGenericMapReduce$Map: Aliases being processed per job phase (AliasName[line,offset]): M: v[1,4]"
)


def test_an_operator_that_the_log_shows_absent_gets_nothing():
    assert Running("map", HIVE).allowed(AGGREGATION) == GIB // 2
    listed = Running("map", HIVE, MAP, GROUP_BY, SINK)
    assert listed.allowed(AGGREGATION) == listed.allowed(TABLES) == 0


@pytest.mark.parametrize(("kind", "reduces"), [("map", "1"), ("map", "0"), ("reduce", "1")])
def test_a_logged_limit_counts_in_any_kind_of_task(kind, reduces):
    task = Running(kind, HIVE | {"mapreduce.job.reduces": reduces}, MAP, GROUP_BY, LIMIT)
    assert task.allowed(AGGREGATION) == 300_000_000


def test_the_ledger_knows_that_the_table_may_be_empty():
    task = Running("map", {}, MAP, GROUP_BY, LIMIT)
    assert (AGGREGATION, 0, 300_000_000, True) in task.ledger.holdings(task.prediction).parts


def test_a_hash_table_that_hive_gave_up_held_only_its_rows():
    task = Running("map", HIVE, MAP, LIMIT, "GroupByOperator: Disable Hash Aggr: #hash table = 99000 #total")
    assert task.allowed(AGGREGATION) == 99000 * 1024


def test_an_older_hive_hashes_without_saying_so_unless_its_rows_come_sorted():
    lines = "MapOperator: Initializing Self MAP[0]", "GroupByOperator: Initializing Self 3 GBY"
    assert Running("map", HIVE, *lines).allowed(AGGREGATION) == GIB // 2
    assert Running("reduce", HIVE, lines[1]).allowed(AGGREGATION) == 0


def test_a_vectorized_group_by_is_bound_by_its_entries():
    assert Running("map", HIVE, MAP, VECTORIZED, xmx=8 * GIB).allowed(AGGREGATION) == 1_024_000_000
    sorted_rows = "VectorGroupByOperator: using sorted group batch aggregation processing mode"
    assert Running("reduce", HIVE, VECTORIZED, sorted_rows).allowed(AGGREGATION) == 0


def test_a_loaded_table_is_what_collections_leave_and_may_not_grow():
    task = Running("map", HIVE, MAP, *JOIN)
    task.collect(40, 90, 160)
    assert task.allowed(TABLES) > 800 * MIB
    task.log(SINK)
    task.collect(170, 260, 200, 300, 400)
    assert task.allowed(TABLES) == 200 * MIB


def test_pigs_table_is_whole_when_it_levels_off_or_records_come_out():
    level, counted = (Running("map", PIG | {"pig.job.feature": "REPLICATED_JOIN,MAP_ONLY"}) for _ in "ab")
    level.collect(*[3] * 8)  # before Pig has started
    level.log(PIG_STARTS)
    level.collect(50, 100, 100, 150, 200)
    assert level.allowed(TABLES) > 800 * MIB
    level.collect(*[200] * 6, 400)
    counted.ledger.enter(Counters(1, "j", {"MAP_OUTPUT_RECORDS": 5}))
    counted.collect(200, 200, 400)
    assert level.allowed(TABLES) == counted.allowed(TABLES) == 200 * MIB


def test_pigs_bags_may_fill_old_to_the_threshold_only_where_whole_groups_are_kept():
    assert Running("reduce", PIG | {"pig.job.feature": "GROUP_BY"}, THRESHOLD).allowed(BAGS) == 601882624
    summed = Running("reduce", PIG | {"pig.job.feature": "GROUP_BY,COMBINER"}, THRESHOLD)
    assert summed.allowed(BAGS) == pytest.approx(0.2 * GIB)
    assert Running("map", PIG | {"pig.job.feature": "GROUP_BY"}, THRESHOLD).allowed(BAGS) == 0


def test_each_writer_has_a_stripe_until_they_fill_their_pool():
    opened = f"PhysicalFsWriter: {ORC}", f"WriterImpl: {ORC}"
    assert Running("reduce", {}, *opened).allowed(WRITERS) == 100 * MIB
    assert Running("reduce", {}, *opened * 30).allowed(WRITERS) == (512 + 30 * 4) * MIB


def test_hive_tells_of_the_writers_that_a_newer_orc_does_not_log():
    sink = "FileSinkOperator: Using serializer : OrcSerde and formatter : orc.OrcOutputFormat@65"
    files = ["FileSinkOperator: New Final Path: FS file:/t/day=1/000000_0"] * 2
    assert Running("reduce", {}, sink, *files).allowed(WRITERS) == 200 * MIB
    assert Running("reduce", {}, sink.replace("OrcOutput", "TextOutput"), *files).allowed(WRITERS) == 0


def test_a_parquet_file_that_two_classes_tell_of_counts_once():
    task = Running(
        "reduce",
        {},
        "ParquetRecordWriterWrapper: creating real writer to write at file:/t/_tmp.000000_0",
        "ParquetOutputFormat: ParquetRecordWriter [block size: 67108864b, row group padding size: 8388608b",
    )
    assert task.allowed(WRITERS) == 100 * MIB


def test_the_jobs_formats_stand_in_for_a_silent_log():
    formats = {
        "mapreduce.job.inputformat.class": "org.apache.orc.mapreduce.OrcInputFormat",
        "mapreduce.job.outputformat.class": "com.example.EventParquetOutputFormat",
    }
    mapper, reducer = Running("map", formats), Running("reduce", formats)
    assert (mapper.allowed(READER), mapper.allowed(WRITERS)) == (192 * MIB, 0)
    assert (reducer.allowed(READER), reducer.allowed(WRITERS)) == (0, 196 * MIB)
