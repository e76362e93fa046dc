import contextlib
from pathlib import Path

import pytest
from hypothesis import given

from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.events.contents import ClassCount
from hmtop.formats.histogram import KEPT, parse_histograms, source_name
from tests.formats.mangling import mangled, survives_a_trace

SAMPLE = Path(__file__).parent / "fixtures" / "jmap" / "mapper-live.txt"
TEXT = SAMPLE.read_text()


def only(text):
    (histogram,) = parse_histograms(text, "saved.txt")
    return histogram


def test_a_real_mappers_histogram():
    histogram = only(TEXT)
    assert histogram.rows[:3] == (
        ClassCount("byte[]", 31438, 113397688),
        ClassCount("hmtop.jobs.LeakedRecord", 726000, 92928000),
        ClassCount("java.lang.Object[]", 5767, 3566264),
    )
    assert (histogram.instances, histogram.total, histogram.complete) == (886227, 215548600, True)


def test_somebody_elses_without_modules_adds_up(real_files):
    histogram = only((real_files / "jmap" / "no-modules-histo.txt").read_text())
    assert (len(histogram.rows), histogram.rows[0]) == (845, ClassCount("char[]", 23885, 1567568))
    assert sum(row.size for row in histogram.rows) == histogram.total == 6011024


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(TEXT.replace("\n", "\r\n"), id="crlf"),
        pytest.param(f"$ jcmd 4711 GC.class_histogram\n4711:\n{TEXT}$ exit\n", id="pasted from a shell"),
        pytest.param(TEXT.replace("\n", "\n\n").replace("  ", "\t"), id="blank rows and tabs"),
        pytest.param(TEXT.replace("92928000", "92,928,000").replace("726000", "726.000"), id="separators"),
        pytest.param(TEXT.replace("Total", "TOTAL :"), id="as jmap -F ends"),
    ],
)
def test_as_people_save_it(text):
    assert only(text) == only(TEXT)


def test_one_that_head_cut_off_counts_its_rows_and_the_next_begins_afresh():
    head = "".join(TEXT.splitlines(keepends=True)[:4])
    first, second = parse_histograms(head + TEXT, "saved.txt")
    assert (first.total, first.complete) == (113397688 + 92928000, False)
    assert second == only(TEXT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "saved.txt: no rows"),
        ("4711: Unable to open socket file", "saved.txt: no rows"),
        (TEXT[: TEXT.index("92928000")], "saved.txt, line 4: a row without"),
    ],
    ids=["empty", "an error", "cut in a row"],
)
def test_what_is_no_histogram_is_named(text, message):
    with pytest.raises(HmtopError, match=message):
        only(text)


@pytest.mark.parametrize(
    ("name", "expected"), [("[[J", "long[][]"), ("[La.B$C;", "a.B$C[]"), ("B", "B"), ("[LB;", "B[]")]
)
def test_names_are_as_in_source_code(name, expected):
    assert source_name(name) == expected


def test_a_snapshot_keeps_the_largest_and_the_small_ones_that_matter():
    names = [*(f"java.C{n}" for n in range(400)), "my.Key", "org.apache.hadoop.mapred.IFile$InMemoryReader"]
    text = "".join(f"{rank}: 1 {1000 - rank} {name}\n" for rank, name in enumerate([*names, "java.C0"], 1))
    snapshot = only(text).snapshot(0, "jvm", False, registry.TELLTALE_CLASSES)
    assert [row.name for row in snapshot.classes] == names[:KEPT] + names[-2:]
    assert snapshot.classes[0].instances == 2  # two loaders defined it
    assert snapshot.total == sum(range(1000 - 403, 1000))


def test_filler_is_not_live():
    histogram = only("1: 2 900 [Ljdk.internal.vm.FillerElement; (java.base@25)\n2: 1 100 [B\nTotal 3 1000")
    assert [histogram.snapshot(0, "jvm", forced).total for forced in (False, True)] == [1000, 100]


@given(mangled(SAMPLE))
def test_damage_gives_a_message_or_a_snapshot_that_a_trace_can_hold(text):
    with contextlib.suppress(HmtopError):
        assert survives_a_trace([each.snapshot(0, "jvm", True) for each in parse_histograms(text, "")])
