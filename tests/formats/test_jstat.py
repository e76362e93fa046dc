from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.formats.jstat import JstatParser
from hmtop.text import KIB, MIB
from tests.formats.mangling import mangled, survives_a_trace

# Each is `-gccapacity`, then three rows of `-gc -t -h2`, on a Puppet with -Xmx256m that holds 20 MiB.
FIXTURES = Path(__file__).parent / "fixtures" / "jstat"
COLLECTORS = {
    "8-parallel": None,
    "11-cms": "cms",
    "17-g1-german": "g1",
    "17-zgc": "zgc",
    "21-shenandoah": "shenandoah",
    "25-serial": None,
    "25-zgc": "zgc",
}


def parse(text):
    parser = JstatParser("jvm")
    return parser, [sample for line in text.splitlines() if (sample := parser.feed(line, 7.0))]


def fixture(name):
    return (FIXTURES / f"{name}.txt").read_text()


@pytest.mark.parametrize(("name", "collector"), COLLECTORS.items())
def test_each_jdk_and_collector(name, collector):
    parser, samples = parse(fixture(name))
    assert (parser.geometry.collector, parser.geometry.xmx) == (collector, 256 * MIB)
    assert len(samples) == 3 and samples[0].uptime < samples[2].uptime
    assert all(20 * MIB <= sample.old_used <= 24 * MIB for sample in samples)


def test_columns_become_bytes_counts_and_seconds():
    sample = parse(fixture("8-parallel"))[1][0]
    assert (sample.eden_committed, sample.survivor_committed) == (65536 * KIB, 2 * 10752 * KIB)
    assert (sample.young_count, sample.young_time, sample.full_time) == (1, 0.212, 0.289)
    assert sample.concurrent_count is None


def test_a_dash_is_a_gap_not_a_zero():
    sample = parse(fixture("17-zgc"))[1][0]
    assert (sample.eden_used, sample.survivor_used, sample.full_count) == (None, None, None)


def test_a_given_uptime_outranks_the_rows():
    parser = JstatParser("jvm")
    samples = [parser.feed(line, 7.0, uptime=99.0) for line in fixture("8-parallel").splitlines()]
    assert samples[-1].uptime == 99.0


def test_prompts_prose_case_and_separators_change_nothing():
    clean = fixture("17-g1-german")
    saved = "\n".join(";".join(line.lower().split()) for line in clean.splitlines())
    assert parse(f"$ jstat -gc 12 1s\r\nwatch the YGC column\r\n\r\n{saved}\r\n^C\r\n")[1] == parse(clean)[1]


def test_a_row_with_an_impossible_time_is_no_sample():
    assert parse("S0C OC OU YGC FGC FGCT\n1 1 1 1 1 999999999999\n")[1] == []


def test_percentages_give_no_sample():
    assert parse(fixture("8-gcutil"))[1] == []


@pytest.mark.parametrize("name", ["8-parallel", "25-zgc"])
@given(data=st.data())
def test_fuzz(name, data):
    assert survives_a_trace(parse(data.draw(mangled(FIXTURES / f"{name}.txt")))[1])
