"""Every release and collector, through a real agent."""

import subprocess

import pytest

from hmtop.events.jvm import Sample
from hmtop.formats.jstat import JstatParser
from hmtop.sources.jmx.connection import connect
from hmtop.sources.jmx.conversion import collections_of, geometry_of, sample_of
from hmtop.sources.jmx.inspection import inspect_heap
from hmtop.text import MIB
from tests.jvms import java_home
from tests.sources.attaching import jvm_of
from tests.sources.staged import Watcher

COUNTS = ("young_count", "full_count")
SIZES = ("survivor_used", "old_used", "eden_committed", "survivor_committed", "old_committed")


def test_the_three_sources_agree_with_the_jdks_jstat(jvms):
    # Eden is large enough that reading through JMX, which allocates there, causes no collection.
    puppet = jvms.start("-XX:+UseSerialGC", "-Xms256m", "-Xmn160m").do("hold 20", "gc", "churn 140")
    samples = {}
    for source in ("jmx", "jstat", "perf"):
        with Watcher(puppet.pid, source=source) as watcher:
            watcher.until(lambda task, source=source: task.source == source)
            samples[source] = [event for event in watcher.events if isinstance(event, Sample)][-1]
    output = subprocess.check_output([java_home() / "bin/jstat", "-gc", str(puppet.pid)], text=True)
    parser = JstatParser("peer")
    peer = [parser.feed(line, 1.0, 1.0) for line in output.splitlines()][-1]

    assert (peer.young_count, peer.full_count) == (1, 1)
    for source, sample in samples.items():
        assert sample.source == source
        assert [getattr(sample, name) for name in COUNTS] == [1, 1]
        for name in SIZES:
            assert getattr(sample, name) == pytest.approx(getattr(peer, name), abs=128), (source, name)
        assert sample.full_time == pytest.approx(peer.full_time, rel=0.5, abs=0.05)
        assert 10 * MIB < sample.eden_used == pytest.approx(peer.eden_used, abs=16 * MIB)
        assert sample.rss > 100 * MIB


@pytest.mark.parametrize(
    ("version", "flag", "collector", "kind"),
    [
        (8, "UseParallelGC", "parallel", "full"),
        (8, "UseConcMarkSweepGC", "cms", "full"),
        (11, "UseG1GC", "g1", "full"),
        (None, "UseZGC", "zgc", "cycle"),
        (None, "UseShenandoahGC", "shenandoah", "cycle"),
        (21, "UseG1GC", "g1", "full"),
        (25, "UseSerialGC", "serial", "full"),
        (25, "UseZGC", "zgc", "cycle"),
    ],
)
def test_pools_collections_direct_buffers_and_the_live_set(jvms, bridges, version, flag, collector, kind):
    puppet = jvms.start(f"-XX:+{flag}", version=version).do("hold 20", "direct 8")
    jvm = jvm_of(puppet.pid)
    with connect(bridges, jvm) as connection:
        before = connection.ask("read", 60).reading
        puppet.do("gc")
        after = connection.ask("read", 60).reading
        snapshot = inspect_heap(bridges, jvm, jvm.jvm, force_gc=True, use_jmx=True)

    sample, geometry = sample_of(after, 0, ""), geometry_of(after)
    assert geometry.collector == collector
    assert 230 * MIB < geometry.xmx <= 256 * MIB
    assert 8 * MIB <= sample.direct < 9 * MIB
    assert sample.old_used + (sample.eden_used or 0) >= 20 * MIB
    collection = next(each for each in collections_of(after, before, 0, "") if each.kind == kind)
    assert 20 * MIB <= collection.after < 50 * MIB
    assert collections_of(after, after, 0, "") == []

    assert (snapshot.classes[0].name, snapshot.classes[0].instances) == ("Puppet$Hoard", 20 * MIB // 128)
    assert 20 * MIB < snapshot.total < 32 * MIB
    assert snapshot.direct >= 8 * MIB
