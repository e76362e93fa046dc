"""Every importable file from other people's machines gives the values in its index."""

import csv
import re
from collections import Counter

import pytest

from hmtop.events.jvm import Attempt, Collection, Jvm, LogFact, Sample
from hmtop.text import KIB, MIB
from hmtop.trace.importing import Hints, NamedFile, import_files, import_path

CASES = ("map-init-oom", "map-spill-oom", "shuffle-oom")


@pytest.fixture
def read(real_files):
    with (real_files / "INDEX.tsv").open() as index:
        expected = {row["file"]: row["expected"] for row in csv.DictReader(index, delimiter="\t")}

    def read(name, kind):
        events = import_files([NamedFile(real_files / name)], Hints(pytest.fail, interval=1))
        return [event for event in events if isinstance(event, kind)], expected[name]

    return read


def stated(pattern, expected):
    return tuple(float(number) for number in re.search(pattern, expected).groups())


@pytest.mark.parametrize(
    "name",
    [
        "jstat/cgc-decimal-comma.txt",
        "jstat/jdk7-or-older-gc.log",
        *(f"oomcases/{c}/jstat.txt" for c in CASES[1:]),
    ],
)
def test_jstat(read, name):
    samples, expected = read(name, Sample)
    found = len(samples), round(max(s.old_used for s in samples) / KIB, 1), samples[-1].full_count
    assert found == stated(r"samples=(\d+); max OU=([\d.]+) KB; last FGC=(\d+)", expected)


@pytest.mark.parametrize("case", CASES)
def test_jstat_capacity(read, case):
    (jvm,), expected = read(f"oomcases/{case}/jstat.txt", Jvm)
    assert (jvm.heap.old_max / KIB,) == stated(r"OGCMX=([\d.]+)", expected)


@pytest.mark.parametrize(
    "name", ["gclog/jdk8-cms.log", "gclog/jdk8-parallel.log", *(f"oomcases/{case}/stdout" for case in CASES)]
)
def test_gc_logs_of_jdk_6_to_8(read, real_files, name):
    collections, expected = read(name, Collection)
    text = (real_files / name).read_text()
    # The index counts CMS's initial marks, which free nothing, and leaves out failed promotions.
    correction = text.count("CMS Initial Mark") - text.count("[GC--")
    full, first = sum(c.kind == "full" for c in collections), collections[0]
    assert (len(collections) - full + correction, full) == stated(r"events=(\d+);.* events=(\d+)", expected)
    young = (
        first.before - first.old_before,
        first.after - first.old_after,
        first.committed - first.old_committed,
    )
    assert tuple(size / KIB for size in young) == stated(r"(\d+)K->(\d+)K\((\d+)K\)", expected)


@pytest.mark.parametrize("name", ["gclog/jdk11-g1.log", "gclog/jdk17-zgc.log", "gclog/unified-g1.log"])
def test_unified_gc_logs(read, name):
    collections, expected = read(name, Collection)
    assert (len(collections),) == stated(r"with sizes=(\d+)", expected)
    for end, collection in (("first", collections[0]), ("last", collections[-1])):
        sizes = collection.before / MIB, collection.after / MIB
        assert sizes == stated(rf"{end}=(\d+)M(?:\(\d+%\))?->(\d+)M", expected)


@pytest.mark.parametrize("case", CASES[:2])
def test_the_syslog_of_a_map_that_died(read, case):
    facts, expected = read(f"oomcases/{case}/syslog", LogFact)
    by_code = {fact.code: fact for fact in facts}
    assert f"io.sort.mb = {by_code['sort_buffer'].values['mb']};" in expected
    assert expected.endswith(f"OutOfMemoryError: {by_code['out_of_memory'].text}")


def test_the_syslog_of_a_reduce_that_died(read):
    facts, expected = read("oomcases/shuffle-oom/syslog", LogFact)
    limits = facts[0].values
    found = limits["limit"], limits["single"], sum(fact.code == "segment" for fact in facts)
    assert found == stated(r"MemoryLimit=(\d+); MaxSingleShuffleLimit=(\d+);.* lines=(\d+)", expected)
    assert ".shuffleInMemory(" in facts[-1].frames[0]


def test_two_containers_logs_in_one_folder_are_two_tasks(real_files):
    events = import_path(real_files / "syslog", pytest.fail)
    assert [event.kind for event in events if isinstance(event, Attempt)] == ["map", "reduce"]
    assert {event.hadoop for event in events if isinstance(event, Jvm)} == {"2"}
    facts = [event for event in events if isinstance(event, LogFact)]
    assert Counter(fact.code for fact in facts)["spill_end"] == 1
    assert next(fact for fact in facts if fact.code == "sort_buffer").values == {"mb": 100}


@pytest.mark.parametrize(
    ("case", "kind", "xmx", "sort_mb", "started"),
    [
        ("map-init-oom", "map", 800, "600", 1398606619),
        ("map-spill-oom", "map", 1000, "600", 1397464900),
        ("shuffle-oom", "reduce", 1000, "400", 1398610775),
    ],
)
def test_a_cases_folder_is_one_task_whose_log_is_eight_hours_ahead(
    real_files, case, kind, xmx, sort_mb, started
):
    jvm, attempt, *_, end = import_path(real_files / "oomcases" / case, pytest.fail)
    assert (jvm.hadoop, jvm.heap.collector, jvm.heap.xmx, attempt.kind) == ("1", "parallel", xmx * MIB, kind)
    assert attempt.settings["mapreduce.task.io.sort.mb"] == sort_mb
    assert started <= jvm.started < started + 1 and end.t - jvm.started < 105
