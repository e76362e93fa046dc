import re
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.formats.gclog import GcLogParser
from hmtop.text import KIB, MIB
from tests.formats.mangling import mangled, survives_a_trace

# Each is of Puppet with -Xmx96m -Xms48m: churn 25, hold 20, gc, array 14, churn 30.
FIXTURES = Path(__file__).parent / "fixtures" / "gclog"
COLLECTORS = {
    **{f"8-{name}": name for name in ("serial", "parallel", "cms", "g1")},
    "8-brief": None,
    "11-cms": "cms",
    "17-g1": "g1",
    "17-zgc": "zgc",
    "21-parallel": "parallel",
    "21-shenandoah": "shenandoah",
    "25-zgc": "zgc",
}


def parse(text, started=1000.0):
    parser = GcLogParser("jvm", started)
    return parser, [collection for line in text.splitlines() for collection in parser.feed(line, now=1234.0)]


def fixture(name):
    return (FIXTURES / f"{name}.log").read_text()


@pytest.mark.parametrize(("name", "collector"), COLLECTORS.items())
def test_each_collector_shows_the_20_mib_that_was_held(name, collector):
    parser, collections = parse(fixture(name))
    assert parser.header.heap.collector == collector
    assert any(c.kind != "young" and 20 * MIB <= (c.after or 0) <= 30 * MIB for c in collections)
    assert all(c.t == pytest.approx(1000 + c.uptime) and 0 < c.uptime < 300 for c in collections)


@pytest.mark.parametrize("name", ["8-serial", "8-parallel", "8-g1", "8-brief"])
def test_no_collection_of_jdk_8_is_missed(name):
    printed = re.findall(r"\[(?:Full GC|GC \(|GC pause|GC remark|GC cleanup)", fixture(name))
    assert len(parse(fixture(name))[1]) == len(printed) > 3


@pytest.mark.parametrize("name", ["8-serial", "8-parallel", "8-cms", "11-cms", "21-parallel", "25-serial"])
def test_the_summary_at_exit_gives_the_generations_maxima(name):
    heap = parse(fixture(name))[0].header.heap
    assert (heap.new_max, heap.old_max) == (32 * MIB, 64 * MIB)


def test_a_unified_header():
    parser, collections = parse(fixture("17-g1"))
    heap = parser.header.heap
    assert (heap.xmx, heap.xms, heap.region, parser.header.java[:3]) == (96 * MIB, 48 * MIB, MIB, "17.")
    assert parser.zone.utcoffset(None) == -timedelta(hours=3, minutes=30)
    assert parser.exit_uptime >= collections[-1].uptime


@pytest.mark.parametrize("version", [8, 11, None, 21, 25])
def test_a_running_jvms_log_agrees_with_what_it_holds(jvms, tmp_path, version):
    log = tmp_path / "gc.log"
    flags = [f"-Xloggc:{log}", "-XX:+PrintGCDetails"] if version == 8 else [f"-Xlog:gc*:{log}"]
    puppet = jvms.start("-XX:+UseG1GC", *flags, version=version).do("array 40", "churn 5", "gc")
    puppet.stop()
    full = parse(log.read_text())[1][-1]
    assert (full.kind, full.cause) == ("full", "System.gc()")
    assert 40 * MIB <= full.after <= 44 * MIB and full.pause > 0


def test_a_failed_promotion_is_a_full_collection_even_when_a_concurrent_phase_cuts_in():
    (collection,) = parse(
        "7.5: [GC 7.5: [ParNew (promotion failed): 900K->900K(900K), 0.1 secs]7.6: [CMS7.7: "
        "[CMS-concurrent-mark: 0.1/0.2 secs] [Times: user=0.1 sys=0.0, real=0.2 secs]\n"
        " (concurrent mode failure)[Unloading class a.B]\n"
        ": 3000K->2000K(4000K), 1.0 secs] 3900K->2000K(4900K), [CMS Perm : 70K->70K(90K)], 1.5 secs]\n"
    )[1]
    assert (collection.kind, collection.uptime, collection.pause) == ("full", 9.0, 1.5)
    assert (collection.after, collection.old_before) == (2000 * KIB, 3000 * KIB)


def test_a_young_collection_that_became_a_full_one_is_not_counted_twice():
    collections = parse(
        "[0.4s][info][gc] GC(27) Pause Full (Allocation Failure) 47M->1M(80M) 18.200ms\n"
        "[0.4s][info][gc,heap] GC(26) ParNew: 14127K->0K(16512K)\n"
        "[0.4s][info][gc] GC(26) Pause Young (Allocation Failure) 61M->1M(92M) 19.214ms\n"
    )[1]
    assert [collection.kind for collection in collections] == ["full"]


@pytest.mark.parametrize("name", ["8-parallel", "8-g1", "17-zgc", "25-zgc"])
def test_decimal_commas_and_a_programs_own_output_change_nothing(name):
    noise = "Using Serial\nVersion: 3.1\n[INFO] loaded 5M->3M\n"
    parser, collections = parse(
        noise + re.sub(r"(?<=\d)\.(?=\d+ ?(?:s|ms|:|[BKM]))", ",", fixture(name)) + noise
    )
    clean, expected = parse(fixture(name))
    assert (collections, parser.header.heap) == (expected, clean.header.heap)
    assert parser.header.java != "3.1"


def test_times_come_from_dates_or_the_present_where_there_is_no_uptime():
    dated, collections = parse(fixture("25-serial"), started=1.7e9)
    assert dated.clock == "date" and collections[0].t == collections[0].uptime + 1.7e9 > 1.7e9
    untimed, collections = parse(fixture("8-untimed"))
    assert untimed.clock is None and {c.t for c in collections} == {1234.0}


def test_an_entry_that_never_closes_is_dropped():
    collections = parse("1.0: [GC [PSYoungGen\n" + "[[ noise\n" * 20_000 + fixture("8-brief"))[1]
    assert collections == parse(fixture("8-brief"))[1]


@pytest.mark.parametrize("name", ["8-cms", "8-g1", "11-cms", "17-g1", "17-zgc", "21-parallel"])
@given(data=st.data())
def test_fuzz(name, data):
    assert survives_a_trace(parse(data.draw(mangled(FIXTURES / f"{name}.log")))[1])
