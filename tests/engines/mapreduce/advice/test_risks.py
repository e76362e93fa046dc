import pytest

from hmtop.api import Dataflow
from hmtop.text import GIB, MIB
from tests.engines.mapreduce.tasks import findings

SORT_MB, OPTS, MEMORY = "mapreduce.task.io.sort.mb", "mapreduce.map.java.opts", "mapreduce.map.memory.mb"
SHUFFLE = "mapreduce.reduce.shuffle.input.buffer.percent"
LARGE_SEGMENTS = Dataflow(input_size=10 * GIB, maps=80, reducers=2)


@pytest.mark.parametrize("hadoop", [1, 2, 3])
@pytest.mark.parametrize("gc", [None, "serial", "parallel", "g1"])
@pytest.mark.parametrize(
    "dataflow", [None, Dataflow(input_size=10 * MIB), Dataflow(input_size=GIB, reducers=16)]
)
def test_stock_settings_on_a_small_job_give_no_warning(hadoop, gc, dataflow):
    assert set(findings(hadoop=hadoop, gc=gc, dataflow=dataflow).values()) <= {"info"}


@pytest.mark.parametrize(
    ("settings", "arguments", "code", "severity"),
    [
        ({SORT_MB: 2048}, {}, "sort-buffer-refused", "error"),
        ({SORT_MB: 600}, {"gc": "parallel"}, "sort-buffer-wont-fit", "error"),
        ({SORT_MB: 600}, {}, "sort-buffer-wont-fit", "warning"),
        ({SORT_MB: 600}, {"gc": "g1"}, "sort-buffer-wont-fit", None),
        ({SORT_MB: 900}, {"dataflow": Dataflow(reducers=0)}, "sort-buffer-wont-fit", None),
        ({SORT_MB: 810}, {"gc": "g1"}, "resident-over-heap", "error"),
        ({SORT_MB: 750}, {"gc": "g1"}, "heap-tight", "warning"),
        ({SHUFFLE: 0.95}, {}, "shuffle-overfill", "warning"),
        ({SHUFFLE: 0.95}, {"dataflow": LARGE_SEGMENTS}, "shuffle-overfill", "error"),
        ({SHUFFLE: 0.95}, {"dataflow": Dataflow(input_size=MIB)}, "shuffle-overfill", None),
        ({}, {"dataflow": LARGE_SEGMENTS, "gc": "parallel"}, "shuffle-overfill", "warning"),
        ({SHUFFLE: 1.5}, {}, "bad-value", "error"),
        ({"mapreduce.reduce.shuffle.merge.percent": 0.2}, {}, "shuffle-limits-refused", "error"),
        ({OPTS: "-Xmx1000m", MEMORY: 1024}, {}, "container-too-small", "warning"),
        ({OPTS: "-Xmx2g", MEMORY: 1024}, {}, "container-too-small", "error"),
        ({MEMORY: 9000, "yarn.scheduler.maximum-allocation-mb": 8192}, {}, "container-refused", "error"),
        ({MEMORY: 8192}, {}, "container-oversized", "info"),
        ({MEMORY: 512}, {"hadoop": 2}, "virtual-limit", "warning"),
        ({MEMORY: 512, "yarn.nodemanager.vmem-check-enabled": "false"}, {"hadoop": 2}, "virtual-limit", None),
        ({}, {"dataflow": Dataflow(input_size=GIB)}, "avoidable-spills", "info"),
        ({SORT_MB: 10}, {"dataflow": Dataflow(input_size=GIB)}, "avoidable-spills", "warning"),
        ({OPTS: "-Xmx1.5g"}, {}, "jvm-refuses", "error"),
        ({OPTS: "-Xmx512"}, {}, "jvm-refuses", "error"),
        ({OPTS: "-Xms2g"}, {}, "jvm-refuses", "error"),
        ({OPTS: "-XX:+UseG1GC -XX:+UseParallelGC"}, {}, "jvm-refuses", "error"),
        ({"mapreduce.task.io.sort.mbs": 1}, {}, "unknown-key", "warning"),
        ({"mapreduce.map.memory-mb": 1}, {}, "unknown-key", "warning"),
        ({SORT_MB: 50}, {"hadoop": 1}, "unknown-key", "warning"),
        ({"io.sort.record.percent": 0.2}, {}, "no-effect", "info"),
    ],
)
def test_finding(settings, arguments, code, severity):
    assert findings(settings, **arguments).get(code) == severity


def test_real_configurations_have_no_mistyped_key_and_only_the_known_fault(real_files):
    serious = {
        str(path.relative_to(real_files)): codes
        for path in real_files.rglob("*.xml")
        if (codes := {code for code, severity in findings(conf=[path]).items() if severity != "info"})
    }
    assert serious == {"oomcases/map-init-oom/job.xml": {"sort-buffer-wont-fit"}}
