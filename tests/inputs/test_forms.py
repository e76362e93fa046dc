"""Each form of a file gives the clean file's result, in each command."""

import gzip
import json
import random
import re

import pytest
import zstandard

from hmtop.engines.spark.eventlog.as_recording import tally_of
from hmtop.engines.spark.eventlog.files import find_logs
from hmtop.engines.spark.eventlog.tally import Tally
from hmtop.inputs import lines
from hmtop.inputs.location import files_in, one_file
from tests.inputs.forms import (
    APP,
    FIXTURES,
    FORMATS,
    LEAK,
    PACKINGS,
    PREFIXES,
    TESTS,
    WRAPPINGS,
    event_log,
    result_of,
    run,
    tarred,
    zipped,
)

HISTORY = FORMATS / "history"
LOGS = {
    "unified GC log": (["check"], FORMATS / "gclog" / "17-g1.log"),
    "legacy GC log": (["check"], FORMATS / "gclog" / "8-parallel.log"),
    "jstat": (["check"], FORMATS / "jstat" / "8-parallel.txt"),
    "yarn logs": (["check"], FORMATS / "tasklog" / "yarn-logs.txt"),
    "error": (["explain"], FIXTURES / "s4-sort.txt"),
    "JSON log": (["explain"], FIXTURES / "s4-sort.json"),
    "counters": (["predict", "--counters"], HISTORY / "console.txt"),
    "histogram": (["heap", "--file"], FORMATS / "jmap" / "mapper-live.txt"),
}
RECORDINGS = {"event log": (["check"], LEAK), "trace": (["check"], TESTS / "trace" / "version1.jsonl.gz")}
OTHERS = {
    "job.xml": (["predict", "--conf"], HISTORY / "job_1798220331751_0003_conf.xml"),
    "script": (["predict", "--conf"], FIXTURES / "submit.sh"),
    "profile": (["predict", "--profile"], FORMATS / "profile" / "version1.json"),
}
INPUTS = LOGS | RECORDINGS | OTHERS


def plain(path):
    return one_file(path).read(1 << 30)


def differing(kind, forms, folder):
    command, path = INPUTS[kind]
    data, results = plain(path), {}
    for name, form in {"clean": bytes, **forms}.items():
        (folder / "file").write_bytes(form(data))
        results[name] = result_of(*command, folder / "file")
    return [name for name, result in results.items() if result != results["clean"]]


@pytest.mark.parametrize("kind", INPUTS)
def test_every_packing(tmp_path, kind):
    assert differing(kind, PACKINGS, tmp_path) == []


@pytest.mark.parametrize("kind", LOGS | RECORDINGS)
def test_every_prefix(tmp_path, kind):
    assert differing(kind, PREFIXES | (WRAPPINGS if kind in LOGS else {}), tmp_path) == []


@pytest.mark.parametrize("kind", ["unified GC log", "event log", "error", "job.xml", "counters", "histogram"])
@pytest.mark.parametrize("packing", ["xz", "zip"])
def test_standard_input(kind, packing):
    command, path = INPUTS[kind]
    assert result_of(*command, "-", stdin=PACKINGS[packing](plain(path))) == result_of(*command, path)


@pytest.mark.parametrize("codec", ["lz4", "snappy", "lzf"])
def test_sparks_own_codecs(tmp_path, codec):
    """Spark 4.3's CompressionCodec classes wrote these files."""
    data = (FIXTURES / f"leak-4.{codec}").read_bytes()
    assert plain(FIXTURES / f"leak-4.{codec}") == event_log()
    (path := tmp_path / APP).write_bytes(data * 2)
    assert plain(path) == event_log() * 2
    rng = random.Random(1)
    for at in rng.sample(range(20, len(data)), 40):
        path.write_bytes(data[:at])
        assert event_log().startswith(b"".join(one_file(path).chunks()))
        path.write_bytes(data[:at] + rng.randbytes(9) + data[at + 9 :])
        assert len(b"".join(one_file(path).chunks())) < 2 * len(event_log())


@pytest.mark.parametrize("pack", [zipped, lambda files: gzip.compress(tarred(files))])
def test_a_history_finds_its_settings_in_an_archive(tmp_path, pack):
    (path := tmp_path / "job").write_bytes(
        pack({f"done/{each.name}": each.read_bytes() for each in HISTORY.iterdir()})
    )
    history = next(HISTORY.glob("*.jhist"))
    for command in ("predict", "advise"):
        assert result_of(command, "--history", path) == result_of(command, "--history", history)


@pytest.mark.parametrize("packing", ["gzip", "bz2", "xz", "zstd", "zip", "tar", "tar.gz"])
@pytest.mark.parametrize("command", ["check", "explain"])
def test_a_log_that_was_cut_is_refused(tmp_path, command, packing):
    data = PACKINGS[packing](plain(FORMATS / "tasklog" / "yarn-logs.txt"))
    (tmp_path / "log").write_bytes(data[: len(data) // 2])
    result = run(command, tmp_path / "log")
    assert (result.exit_code, "cut short" in result.stderr) == (2, True)


def parts(number):
    events = event_log().splitlines(keepends=True)
    return [
        b"".join(events[n * len(events) // number : (n + 1) * len(events) // number]) for n in range(number)
    ]


def spark_rolled(folder):
    for number, part in enumerate(parts(11), 1):
        (folder / f"events_{number}_{APP}.zstd").write_bytes(zstandard.compress(part))
    (folder / f"appstatus_{APP}").touch()


def databricks_rolled(folder):
    for number, part in enumerate(parts(3)):
        first = {"Event": "DBCEventLoggingListenerMetadata", "Rollover Number": number, "SparkContext Id": 77}
        data = json.dumps(first).encode() + b"\n" + part
        name = f"eventlog-2026-12-29--0{number}-00.gz" if number < 2 else "eventlog"
        (folder / name).write_bytes(gzip.compress(data) if number < 2 else data)


@pytest.mark.parametrize("roll", [spark_rolled, databricks_rolled])
def test_rolled_logs_are_one_application_however_they_are_named(tmp_path, roll):
    (folder := tmp_path / "logs").mkdir()
    roll(folder)
    files = sorted(folder.iterdir(), reverse=True)
    (tmp_path / "all.tar").write_bytes(tarred({f"a/b/c/{file.name}": file.read_bytes() for file in files}))
    for named in ([folder], files, [folder / "*"], [tmp_path / "all.tar"], [f"file://{folder}", files[0]]):
        assert result_of("check", *named) == result_of("check", LEAK)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda file: None, None),
        (lambda file: file.unlink(), "missing_parts"),
        (lambda file: file.rename(f"{file}.compact"), "compacted"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "damaged"),
        (lambda file: file.write_bytes(b""), "damaged"),
    ],
)
def test_a_log_knows_that_it_is_not_whole(tmp_path, change, fault):
    spark_rolled(tmp_path)
    change(tmp_path / f"events_5_{APP}.zstd")
    (log,) = find_logs(files_in([tmp_path]))
    tally_of(log, lambda _: None, Tally())
    assert [name for name in ("missing_parts", "compacted", "damaged") if getattr(log, name)] == [fault][
        : bool(fault)
    ]


def test_sparks_json_log_gives_what_its_plain_log_does():
    entry = json.loads((FIXTURES / "s4-sort.json").read_text())
    for text in (json.dumps(entry), json.dumps(entry, indent=2), json.dumps(entry, sort_keys=True)):
        assert result_of("explain", stdin=text) == result_of("explain", FIXTURES / "s4-sort.txt")
    assert result_of("explain", FIXTURES / "s4-metaspace.json")[1]["failures"][0]["failure"] == "metaspace"


@pytest.mark.parametrize("seed", range(4))
def test_a_long_paste_gives_what_its_failures_give_alone(seed):
    text = gzip.decompress((FIXTURES / "map-then-reduce-big.txt.gz").read_bytes()).decode()
    deaths = re.findall(r"Task Id : .*\n.*\n.*\n", text)
    random.Random(seed).shuffle(deaths)
    filler = "24/01/01 10:00:00 INFO mapreduce.Job:  map 50% reduce 0%\n" * (3000 if seed % 2 else 0)
    _, long = result_of("explain", stdin=text.partition("Task Id")[0] * 2 + filler.join(deaths) + filler * 2)
    found = sorted((each["role"], each["count"], each["changes"][0]["value"]) for each in long["failures"])
    assert found == [("map", 1, "2048"), ("reduce", 4, "8192")]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_says_nothing_of_the_engine(prefix):
    text = (FIXTURES / "secret-kill.txt").read_bytes().partition(b"|- ")[0]
    if "spark" in PREFIXES[prefix](b"\n").decode() and prefix != "airflow":
        text += b"\tat a.B.c(B.java:1)\n"  # or else no line tells where a prefix of words ends
    assert result_of("explain", stdin=PREFIXES[prefix](text)) == result_of("explain", stdin=text)


@pytest.mark.parametrize("split", [False, True])
def test_a_long_line_costs_no_other_line(monkeypatch, tmp_path, split):
    monkeypatch.setattr(lines, "LONG_LINE", 300_000)
    (path := tmp_path / "log").write_bytes(data := b"first\n" + b"x" * 2_000_000 + b"\nlast\n")
    read = b"".join(lines.blocks_of(one_file(path), split))
    assert read == data if split else read.split() == [b"first", b"last"]


@pytest.mark.parametrize("command", [["check"], ["advise"], ["import", "-o", "-"]])
def test_a_log_with_no_sample_is_no_pass(tmp_path, command):
    (tmp_path / "gc.log").write_text("[0.003s][info][gc] Using G1\n")
    result = run(*command, tmp_path / "gc.log")
    assert (result.exit_code, "no sample" in result.stderr) == (2, True)
