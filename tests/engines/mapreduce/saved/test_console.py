import contextlib
from pathlib import Path

import pytest
from hypothesis import given

from hmtop import api
from hmtop.engines.mapreduce.saved.console import MAX_BYTES, MAX_LINES, parse_counters, read_counters
from hmtop.errors import HmtopError
from tests.formats.mangling import mangled

OURS = Path(__file__).parents[3] / "formats/fixtures/history/console.txt"


def only(text):
    (job,) = parse_counters(text, "paste")
    return job


def test_a_real_console():
    (job,) = read_counters(OURS)
    assert (job.job_id, job.maps, job.reduces) == ("job_1798220331751_0003", 4, 2)
    assert job.counters["MAP_INPUT_RECORDS"] == 4 * (90 * 2**20 // 1000)


def test_someone_elses_console_gives_the_indexed_values(real_files):
    teragen, terasort = read_counters(real_files / "console/cdh5-teragen-terasort.txt")
    assert (teragen.maps, teragen.reduces, teragen.counters["COMMITTED_HEAP_BYTES"]) == (2, 0, 470286336)
    assert (terasort.maps, terasort.reduces) == (314, 8)
    assert terasort.counters["REDUCE_SHUFFLE_BYTES"] == 4374845645
    assert terasort.counters["COMMITTED_HEAP_BYTES"] == 183042048000


@pytest.mark.parametrize(
    "line",
    [
        "\t\tMap output bytes=1234567\r\n\r\n",
        "  MAP OUTPUT BYTES = 1,234,567",
        "> Map output bytes=1.234.567",
        "MAP_OUTPUT_BYTES=1234567",
        "14/04/14 16:41:41 INFO mapred.JobClient:     Map output bytes=1234567",
        "Map output bytes\t1,234,567\t0\t1,234,567",
    ],
)
def test_the_ways_a_counter_is_pasted(line):
    assert only(f"My run\n{line}").counters == {"MAP_OUTPUT_BYTES": 1234567}


@pytest.mark.parametrize("value", ["1.5", "1.02E+10", "12 MB", "-3", "9" * 30])
def test_a_value_that_is_no_whole_number_is_named(value):
    with pytest.raises(HmtopError, match="line 2: Map output bytes is"):
        only(f"Counters: 1\nMap output bytes={value}")


def test_task_logs_become_attempts_of_their_job():
    job = only(
        "".join(
            f"INFO [main] Task: Final Counters for attempt_17_0001_{task}_0: Counters:"
            " 2\n\t\tSpilled Records=5\n"
            for task in ("m_000000", "r_000000")
        )
    )
    assert (job.job_id, [attempt.kind for attempt in job.attempts]) == ("job_17_0001", ["map", "reduce"])


def test_retried_tasks_are_not_counted_twice():
    job = only(
        "Failed map tasks=2\nKilled map tasks=1\nLaunched map tasks=13\nLaunched reduce"
        " tasks=5\nShuffled Maps =40"
    )
    assert (job.maps, job.reduces) == (10, 4)


def test_input_over_a_limit_is_refused(tmp_path):
    with pytest.raises(HmtopError, match="more than 500,000 lines"):
        parse_counters("\n" * (MAX_LINES + 1), "paste")
    with (tmp_path / "log").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(HmtopError, match="larger than the limit of 64M"):
        read_counters(tmp_path / "log")


def test_text_without_counters_is_refused():
    with pytest.raises(HmtopError, match="no Hadoop counters"):
        only("map 100% reduce 0%\n" + "Map output bytes=1" * 1000)


@given(mangled(OURS, length=90))
def test_damage_gives_a_prediction_or_a_refusal(text):
    with contextlib.suppress(HmtopError):
        assert api.predict(counters=text).map.phases["map_spill"].resident > 0
