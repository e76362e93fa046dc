"""The flags by which `predict`, `advise` and `fit` are told of a MapReduce job."""

from hmtop.engines.advisor import Flag

_TASKS = 10_000_000

FLAGS = (
    Flag("counters", "file", "Counters from a console or a task log; - reads a paste."),
    Flag("history", "file", "A .jhist file, with its _conf.xml beside it. `advise` ranks a folder of them."),
    Flag("input-size", "size", "The whole job's input."),
    Flag("maps", "count", "Default: one for each 128m of input.", 1, _TASKS),
    Flag("reducers", "count", "0 for a map-only job.", 0, _TASKS),
    Flag("record-size", "size", "Bytes in an input record (100)."),
    Flag("map-ratio", "ratio", "A map's output records for each input record (1)."),
    Flag("output-record-size", "size", "Bytes in a map's output record (as the input's)."),
    Flag("combine-ratio", "ratio", "The share of records that the combiner leaves in a spill.", 0, 1),
    Flag("merge-combine-ratio", "ratio", "The share of those that it leaves in the merge (1).", 0, 1),
    Flag("reduce-ratio", "ratio", "A reducer's output records for each input record."),
    Flag("skew", "ratio", "The largest reducer's data over the mean (1).", 1),
    Flag(
        "collect",
        "size",
        "Bytes that the driver keeps for each output record, after the job.",
        commands=("predict",),
    ),
    Flag("driver-heap", "size", "The driver's heap, for --collect (1g).", commands=("predict",)),
    Flag("history", "files", "A .jhist, for counters before Hadoop 2.10. Repeatable.", commands=("fit",)),
    Flag("counters", "files", "The job's console, with its counters. Repeatable.", commands=("fit",)),
)
