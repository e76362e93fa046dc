"""The fields in which Hive, Pig, ORC and Parquet keep rows. To the model they are user code."""

from hmtop.model.holder_names import USER, FieldRole, HolderNames

_HIVE = "org.apache.hadoop.hive.ql.exec."
_JOIN_TABLE = FieldRole("Hive's map-join table", USER)
_AGGREGATES = FieldRole("Hive's map-side aggregation", USER)

NAMES = HolderNames(
    packages=(
        "org.apache.hadoop.hive.",
        "org.apache.hive.",
        "org.apache.pig.",
        "org.apache.orc.",
        "org.apache.parquet.",
    ),
    fields={
        f"{_HIVE}*MapJoin*Operator.mapJoinTables": _JOIN_TABLE,
        f"{_HIVE}persistence.HashMapWrapper.mHash": _JOIN_TABLE,
        f"{_HIVE}persistence.MapJoinBytesTableContainer.hashMap": _JOIN_TABLE,
        f"{_HIVE}vector.mapjoin.fast.VectorMapJoinFastTableContainer.*Table*": _JOIN_TABLE,
        f"{_HIVE}GroupByOperator.hashAggregations": _AGGREGATES,
        f"{_HIVE}vector.VectorGroupByOperator$*.mapKeysAggregationBuffers": _AGGREGATES,
        f"{_HIVE}*JoinOperator.storage": FieldRole("the rows of one key in Hive's join", USER),
        f"{_HIVE}PTFPartition.elems": FieldRole("one partition of a Hive window", USER),
        f"{_HIVE}ReduceSinkOperator.reducerHash": FieldRole("Hive's top-N rows", USER),
        "org.apache.pig.data.*Bag.mContents": FieldRole("a Pig bag", USER),
        "org.apache.pig.*.POPartialAgg.*InputMap": FieldRole("Pig's map-side aggregation", USER),
        "org.apache.pig.*.POFRJoin*.replicates": FieldRole("Pig's replicated-join table", USER),
        "org.apache.orc.impl.PhysicalFsWriter.streams": FieldRole("an ORC stripe being written", USER),
        "org.apache.orc.impl.WriterImpl.treeWriter": FieldRole("ORC's column writers", USER),
        "org.apache.parquet.hadoop.InternalParquetRecordWriter.*Store": FieldRole(
            "a Parquet row group being written", USER
        ),
    },
    part=USER,
    values=(
        *(
            "org.apache.pig.data.DefaultTuple",
            "org.apache.pig.data.BinSedesTuple",
            "org.apache.pig.data.DataByteArray",
        ),
        *("org.apache.hadoop.hive.serde2.io.", "org.apache.hive.com.", "org.apache.parquet.bytes."),
    ),
)
