"""The runs that hmtop first misjudged, as small traces for the tests. The others add nothing to those."""

from hmtop.trace.opening import Inputs
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.firstlook.data import ROOT
from tests.benchmarks.firstlook.outcome import TRACE
from tests.benchmarks.neutral import neutral
from tests.benchmarks.scorecard.store import RECORDINGS
from tests.benchmarks.spark.submit import event_log

KEPT = {
    ("sessions", "node"): "",
    ("tpcds-crowded", "node"): "too-many-cores",
    ("tpcds-crowded", "plugin"): "too-many-cores",
    ("tpcds-cached", "plugin"): "cache",
    ("deep-forest", "plugin"): "algorithm",
    ("large-vocabulary", "node"): "algorithm",
    ("iceberg-fanout", "node"): "file-writers",
    ("delta-row-groups", "plugin"): "file-writers",
    ("memory-sink", "node"): "collected-results",
    ("memory-sink", "plugin"): "collected-results",
    ("one-json-object", "node"): "large-record",
    ("skewed-table-function", "node"): "python-workers",
    ("hive-ranks", "node"): "hot-key",
}
"""By job and evidence, the right cause."""


def kept_path(name, evidence):
    return RECORDINGS / "firstlook" / f"{name}-{evidence}.jsonl.gz"


def keep_recordings():
    for name, evidence in KEPT:
        folder, target = ROOT / "runs" / name, kept_path(name, evidence)
        target.parent.mkdir(exist_ok=True)
        source = folder / TRACE if evidence == "node" else event_log(folder)
        with TraceWriter(target, overwrite=True) as writer:
            for events in Inputs([source], None, None).stored():
                writer.write(neutral(events))
