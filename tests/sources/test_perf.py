import os
import subprocess
from pathlib import Path

import psutil
import pytest

from hmtop.events.jvm import Sample
from hmtop.formats.jstat import JstatParser
from hmtop.sources.perf import PerfCounters
from hmtop.system.procfs import Process
from hmtop.text import MIB
from tests.jvms import command_of, java_home, wait_for
from tests.sources.attaching import stopped
from tests.sources.staged import Watcher

SIZES = ("survivor_used", "old_used", "eden_committed", "survivor_committed", "old_committed")
COUNTS = ("young_count", "full_count", "concurrent_count")


def last_sample(pid, **watch):
    with Watcher(pid, **watch) as watcher:
        watcher.until(lambda task: task.old_used is not None)
        return [event for event in watcher.events if isinstance(event, Sample)][-1]


@pytest.mark.parametrize("collector", ["Parallel", "G1"])
def test_perf_and_jstat_sources_agree_with_the_jdks_jstat(jvms, collector):
    puppet = jvms.start(f"-XX:+Use{collector}GC").do("hold 20", "gc", "churn 200")
    # A German desktop must not turn the source's decimal points into commas.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE")
        ours = [last_sample(puppet.pid, source=source) for source in ("jstat", "perf")]
    output = subprocess.check_output([java_home() / "bin/jstat", "-gc", str(puppet.pid)], text=True)
    parser = JstatParser("peer")
    peer = [parser.feed(line, 1.0, 1.0) for line in output.splitlines()][-1]

    assert [sample.source for sample in ours] == ["jstat", "perf"]
    for sample in ours:
        assert sample.old_used >= 20 * MIB
        assert [getattr(sample, name) for name in COUNTS] == [getattr(peer, name) for name in COUNTS]
        for name in (*SIZES, "eden_used"):
            assert getattr(sample, name) == pytest.approx(getattr(peer, name), abs=128), name


@pytest.mark.parametrize(
    ("version", "flag", "collector", "generations"),
    [
        (8, "UseSerialGC", "serial", True),
        (8, "UseConcMarkSweepGC", "cms", True),
        (11, "UseG1GC", "g1", True),
        (21, "UseParallelGC", "parallel", True),
        (None, "UseZGC", "zgc", False),
        (25, "UseZGC", "zgc", True),
        (None, "UseShenandoahGC", "shenandoah", False),
    ],
)
def test_every_collector_gives_a_range_around_what_is_held(jvms, version, flag, collector, generations):
    puppet = jvms.start(f"-XX:+{flag}", version=version).do("array 60", "gc")
    with Watcher(puppet.pid) as watcher:
        task = watcher.until(lambda task: (task.live_high or 0) >= 60 * MIB)
    assert task.collector == collector
    assert (task.new_used is not None) == generations
    assert task.live_low <= 64 * MIB
    assert task.live_high < 90 * MIB
    assert 220 * MIB < task.max_heap <= 256 * MIB
    assert (task.verdict, task.predicted_resident, task.alerts) == ("unknown", None, ())


def test_stale_counters_are_named_and_not_shown_as_an_empty_heap(jvms):
    puppet = jvms.start("-XX:+UseSerialGC", version=25).do("array 20")
    with Watcher(puppet.pid) as watcher:
        task = watcher.until(lambda task: task.problems)
    assert [problem.topic for problem in task.problems] == ["stale"]
    assert "jmx" in task.problems[0].remedy
    assert task.live_high is None


def test_a_jvm_without_counters_gets_a_row_with_the_reason(jvms):
    puppet = jvms.start("-XX:-UsePerfData")
    with Watcher(puppet.pid) as watcher:
        task = watcher.until(lambda task: task.problems)
    assert "-XX:-UsePerfData" in task.reason
    assert "--source jmx" in task.reason
    assert task.old_used is None
    assert task.rss > 10 * MIB


def test_a_counter_file_that_shrinks_is_a_gap(jvms):
    puppet = jvms.start("-XX:+UseSerialGC")
    with Watcher(puppet.pid) as watcher:
        watcher.until(lambda task: task.old_used is not None)
        # Stopped first, or the JVM itself would die of SIGBUS on its next write.
        with stopped(puppet.pid):
            os.truncate(f"/proc/self/fd/{watcher._watched[puppet.pid]._heap.counters.fd}", 100)
            task = watcher.until(lambda task: task.problems)
            puppet.process.kill()
    assert task.old_used is None
    assert "hsperfdata" in task.reason


def test_counters_that_a_starting_jvm_has_yet_to_add_are_read_once_they_are_there(jvms):
    puppet = jvms.start("-XX:+UseSerialGC").do("churn 200")
    (path,) = Path("/tmp").glob(f"hsperfdata_*/{puppet.pid}")
    with stopped(puppet.pid), path.open("r+b", buffering=0) as file:
        entries = os.pread(file.fileno(), 4, 28)
        os.pwrite(file.fileno(), bytes(4), 28)
        counters = PerfCounters(Process(puppet.pid))
        os.pwrite(file.fileno(), entries, 28)
        counters.refresh()
    counters.close()
    assert 0 < counters.sample(0, "", 0).young_time < 600


def test_jstat_ends_with_the_source(jvms):
    puppet = jvms.start()
    with Watcher(puppet.pid, source="jstat") as watcher:
        watcher.until(lambda task: task.old_used is not None)
        children = psutil.Process().children(recursive=True)
        jstats = [child for child in children if "".join(command_of(child)[:1]).endswith("/jstat")]
    assert len(jstats) == 1
    assert wait_for(lambda: not jstats[0].is_running())
