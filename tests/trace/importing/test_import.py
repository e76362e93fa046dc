import gzip
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hmtop.cli import hmtop
from hmtop.errors import HmtopError
from hmtop.events.jvm import Attempt, Collection, Exit, Jvm, LogFact, Sample
from hmtop.inputs import location
from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB
from hmtop.trace.importing import Hints, NamedFile, import_files, import_path, parse_zone, scan
from hmtop.trace.reader import read_events
from tests.formats.mangling import mangled, survives_a_trace
from tests.sources.staged import job_xml

FIXTURES = Path(__file__).parents[2] / "formats" / "fixtures"
# At UTC+5:30, one map finished, one ran out of memory, and YARN killed one.
YARN_LOGS = FIXTURES / "tasklog" / "yarn-logs.txt"
JSTAT = FIXTURES / "jstat" / "8-parallel.txt"
JOB_XML = """<configuration>
<property><name>mapreduce.map.java.opts</name><value>-Xmx300m -Dkey=hunter2</value></property>
<property><name>fs.s3a.secret.key</name><value>hunter2</value></property>
</configuration>"""


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def gc_log(name):
    return FIXTURES / "gclog" / f"{name}.log"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def syslog(folder, utc, hours=0):
    stamp = datetime.fromtimestamp(utc + hours * 3600, UTC).isoformat(" ", "milliseconds")[:23]
    return write(folder / "syslog", f"{stamp} INFO [main] a.MapTask: mapreduce.task.io.sort.mb: 10\n")


@pytest.fixture
def application(tmp_path):
    """The same logs as a NodeManager keeps them."""
    pattern = r"Container: (\w+) .*?LogType:(\S+).*?LogContents:\n(.*?)End of LogType"
    for container, name, text in re.findall(pattern, YARN_LOGS.read_text(), re.S):
        write(tmp_path / "application" / container / name, text)
    return tmp_path / "application"


def fates(events):
    names = {attempt.jvm: attempt.attempt[-10:] for attempt in only(Attempt, events)}
    endings = ("done", "out_of_memory", "killed")
    return {(names[fact.jvm], fact.code) for fact in only(LogFact, events) if fact.code in endings}


def test_yarn_logs_give_each_task_its_own_fate_and_no_secret():
    events = import_path(YARN_LOGS, pytest.fail)
    assert fates(events) == {
        ("m_000000_0", "done"),
        ("m_000001_0", "out_of_memory"),
        ("m_000002_0", "killed"),
        ("r_000000_0", "done"),
    }
    (killed,) = [fact for fact in only(LogFact, events) if fact.code == "killed"]
    assert (killed.text, killed.values["limit"]) == ("physical", 448 * MIB)
    assert f"{datetime.fromtimestamp(killed.t, UTC):%H:%M}" == "17:34"
    described = {(jvm.host, jvm.hadoop, jvm.java, jvm.heap.xmx) for jvm in only(Jvm, events)}
    assert described == {("node1", "3", "17.0.15", 128 * MIB)}
    assert "hunter2" in YARN_LOGS.read_text() and "hunter2" not in repr(events)


def test_each_jvms_events_are_in_order_from_jvm_to_exit():
    events = import_path(YARN_LOGS)
    assert [event.t for event in events] == sorted(event.t for event in events)
    for jvm in only(Jvm, events):
        kinds = [type(event) for event in events if event.jvm == jvm.jvm]
        assert (kinds[:2], kinds[-1]) == ([Jvm, Attempt], Exit)


def test_a_folder_of_containers_gives_the_same_as_yarn_logs(application):
    (next(application.iterdir()) / "java_pid7.hprof").write_bytes(b"JAVA PROFILE 1.0.2\0")
    write(application / "job.xml", JOB_XML)
    events = import_path(application.parent, pytest.fail)
    assert fates(events) == fates(import_path(YARN_LOGS))
    assert [attempt.settings for attempt in only(Attempt, events)] == [
        {"mapreduce.map.java.opts": "-Xmx300m", "mapreduce.map.java.opts:whole": "[redacted]"}
    ] * 4


def test_all_files_of_a_container_may_be_named_at_once(application):
    warnings, named = [], [NamedFile(path) for path in application.glob("*_000002/*")]
    assert fates(import_files(named, Hints(warnings.append))) == {("m_000000_0", "done")}
    assert [text.rpartition("/")[2] for text in warnings] == ["stderr: holds nothing that hmtop reads"]


def test_colour_codes_change_nothing(tmp_path):
    coloured = write(tmp_path / "rows", JSTAT.read_text().replace("OU", "\x1b[01;31m\x1b[KOU\x1b[m\x1b[K"))
    assert len(only(Sample, import_path(coloured, pytest.fail))) == 3


@pytest.mark.parametrize(
    "saved",
    [lambda text: "\0" * 4096 + text, lambda text: text.replace(" ", "\xa0")],
    ids=["hole", "web page"],
)
def test_a_log_that_was_rotated_in_place_or_copied_from_a_page_reads_the_same(tmp_path, saved):
    log = gc_log("8-parallel")
    found = [
        only(Collection, import_path(path)) for path in (log, write(tmp_path / "gc", saved(log.read_text())))
    ]
    assert [each.after for each in found[1]] == [each.after for each in found[0]] != []


def test_a_masters_log_alone_names_the_killed_attempt(application):
    assert fates(import_path(next(application.glob("*_000001/syslog")))) == {("m_000002_0", "killed")}


def test_a_tasks_heap_comes_from_its_configuration_when_nothing_measured_it(tmp_path):
    syslog(tmp_path, 1.7e9)
    write(tmp_path / "settings", JOB_XML)
    assert import_path(tmp_path)[0].heap.xmx == 300 * MIB


@pytest.mark.parametrize("hours", [0, 8, -3.5, 5.75])
def test_the_zone_is_inferred_from_a_dated_gc_log(tmp_path, hours):
    started = import_path(gc_log("8-serial"))[0].started
    text = re.sub(
        r"\d{4}-\S+-0330", lambda date: _in_utc(date[0]), gc_log("8-serial").read_text()
    )  # so that only the times give it away
    write(tmp_path / "stdout", text)
    syslog(tmp_path, started + 2, hours)
    assert only(LogFact, import_path(tmp_path))[0].t == pytest.approx(started + 2, abs=0.01)


def _in_utc(date):
    return datetime.fromisoformat(date).astimezone(UTC).isoformat(timespec="milliseconds")[:23] + "+0000"


def test_the_zone_is_inferred_from_the_files_own_time_or_given(tmp_path):
    os.utime(syslog(tmp_path, 1.7e9, hours=-8), (1.7e9, 1.7e9 + 1))
    assert only(LogFact, import_path(tmp_path))[0].t == 1.7e9
    assert only(LogFact, import_path(tmp_path, zone="America/Denver"))[0].t == 1.7e9 - 3600


def test_a_zone_that_puts_the_log_outside_the_jvms_life_is_refused(tmp_path):
    log = syslog(tmp_path, import_path(gc_log("8-serial"))[0].started + 1, hours=-3.5)
    with pytest.raises(HmtopError, match="Check --tz"):
        import_files(
            [NamedFile(log), NamedFile(gc_log("8-serial"))], Hints(pytest.fail, zone=parse_zone("+8"))
        )


@pytest.mark.parametrize("text", ["+08:00", "+0800", "utc+8", " GMT+08 ", "Asia/Shanghai"])
def test_zones_as_people_type_them(text):
    assert parse_zone(text).utcoffset(datetime(2020, 1, 1)).seconds == 8 * 3600


def test_a_log_with_dates_only_keeps_them():
    events = import_path(gc_log("25-serial"))
    first = re.search(r"\[(\S+?)\]\[gc +\] GC\(0\)", gc_log("25-serial").read_text())[1]
    assert only(Collection, events)[0].t == pytest.approx(
        datetime.fromisoformat(first).timestamp(), abs=0.001
    )


def test_a_clock_set_back_and_an_absurd_flag_leave_the_trace_whole(tmp_path):
    line = "[2026-01-01T{}:00:00.000+0000][gc] GC({}) Pause Young (Allocation Failure) 14M->1M(46M) 0.9ms\n"
    write(tmp_path / "gc", line.format(10, 0) + line.format("09", 1))
    write(tmp_path / "job.xml", job_xml({"mapreduce.map.java.opts": "-Xmx999999999999g"}))
    events = import_files([NamedFile(tmp_path)], Hints(pytest.fail, kind="map"))
    assert len(only(Collection, events)) == 2
    assert survives_a_trace(events)


def test_rows_without_timestamps_are_placed_by_the_gc_log(tmp_path):
    write(tmp_path / "gc", "".join(f"{10 * n}.0: [GC 9K->1K(99K), 0.0 secs]\n" for n in (1, 2, 3)))
    write(tmp_path / "rows", "S0C EU OC OU YGC FGC\n" + "".join(f"1 1 1 1 {n} 0\n" for n in (1, 1, 2, 2)))
    samples = only(Sample, import_files([NamedFile(tmp_path)], Hints(pytest.fail, interval=4)))
    assert [sample.uptime for sample in samples] == [12, 16, 20, 24]


def test_rotated_gzipped_and_doubled_logs_make_one_history(tmp_path):
    whole = gc_log("8-brief").read_text().splitlines(keepends=True)
    write(tmp_path / "gc.log.1", "".join(whole[3:]))
    (tmp_path / "gc.log.0.gz").write_bytes(gzip.compress("".join(whole[:3]).encode()))
    write(tmp_path / "stdout", "".join(whole))
    found = [collection.uptime for collection in only(Collection, import_path(tmp_path, pytest.fail))]
    assert found == [collection.uptime for collection in only(Collection, import_path(gc_log("8-brief")))]


def test_logs_of_different_jvms_are_not_mixed():
    warnings = []
    events = import_path(FIXTURES / "gclog", warnings.append)
    assert len(only(Jvm, events)) == len(list((FIXTURES / "gclog").iterdir())) - 1
    assert any("different JVMs" in text for text in warnings) and any(
        "8-untimed" in text for text in warnings
    )


def test_two_jvms_that_start_together_in_one_container_stay_two(tmp_path):
    sections = [
        f"Container: container_1_0001_01_000002 on node1_8041\nLogType:{name}\nLogContents:\n"
        f"{gc_log('25-serial').read_text().replace('Serial', name)}End of LogType:{name}\n"
        for name in ("Serial", "Parallel")
    ]
    events = import_path(write(tmp_path / "logs.txt", "".join(sections)), lambda _: None)
    assert len({jvm.jvm for jvm in only(Jvm, events)}) == 2


def test_logs_of_two_collectors_are_two_jvms_even_if_they_do_not_overlap(tmp_path):
    later = write(
        tmp_path / "later", "[0.1s][gc] Using G1\n[900.0s][gc] GC(0) Pause Full 14M->1M(46M) 0.9ms\n"
    )
    events = import_files([NamedFile(gc_log("21-parallel")), NamedFile(later)], Hints(lambda _: None))
    assert {jvm.heap.collector for jvm in only(Jvm, events)} == {"parallel", "g1"}


def test_a_row_cut_short_is_counted(tmp_path):
    warnings = []
    events = import_path(write(tmp_path / "rows", JSTAT.read_text()[:-40]), warnings.append)
    assert len(only(Sample, events)) == 2 and "skipped 1 row" in warnings[0]


def run(*args):
    return CliRunner().invoke(hmtop, ["import", *map(str, args)], catch_exceptions=False)


def test_the_command_writes_a_trace_and_overwrites_none(tmp_path):
    trace = tmp_path / "trace.jsonl"
    args = [
        "--jstat",
        FIXTURES / "jstat" / "8-untimed.txt",
        "--interval",
        "2",
        "--kind",
        "reduce",
        "-o",
        trace,
    ]
    assert "1 JVM (3 samples)" in run(*args, "--started", "2024-01-01T00:00Z").stderr
    events = list(read_events(trace))
    assert [sample.t - 1704067200 for sample in only(Sample, events)] == [0, 2, 4]
    assert only(Attempt, events)[0].kind == "reduce"
    assert "already exists" in run(*args).stderr and list(read_events(trace)) == events


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--jstat", FIXTURES / "jstat" / "8-gcutil.txt"], "-gcutil gives percentages"),
        (["--jstat", FIXTURES / "jstat" / "8-untimed.txt"], "--interval"),
        (["--jstat", gc_log("8-g1")], "no table from jstat"),
        (["--gc-log", JSTAT], "no HotSpot GC log"),
        (["--gc-log", gc_log("8-untimed")], "PrintGCTimeStamps"),
        (["--yarn-logs", JSTAT], "no container's logs"),
        (["--syslog", JSTAT], "no line from an executor, a driver or a task"),
        (["--syslog", FIXTURES / "absent"], "No such file"),
        ([JSTAT, "--tz", "../etc"], "not a time zone"),
        ([JSTAT, "--conf", JSTAT], "no setting"),
        ([], "Name a file"),
    ],
)
def test_refusals(tmp_path, args, message):
    result = run(*args, "-o", tmp_path / "trace.jsonl")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, []) and message in result.stderr


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("empty", b"", "nothing that hmtop reads"),
        ("job.xml", JOB_XML.encode(), "a configuration alone"),
        ("powershell", JSTAT.read_text().encode("utf-16-le"), "UTF-8"),
        ("twice", b"60.0: [GC 9K->1K(99K), 0.1 secs]\n1.0: [GC 9K->1K(99K), 0.1 secs]\n", "line 2"),
        ("cut.gz", gzip.compress(JSTAT.read_bytes())[:-30], "cut short"),
        ("bomb.gz", gzip.compress(b"x" * 10**6) * 2000, "more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(HmtopError, match=message):
        import_path(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limit"), [(scan, "MAX_BYTES"), (scan, "MAX_EVENTS"), (location, "MAX_FILES")]
)
def test_limits(monkeypatch, tmp_path, module, limit):
    write(tmp_path / "gc", "1.0: [GC 9K->1K(99K), 0.1 secs]\n" * 3)
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(HmtopError, match=r"(more|larger) than"):
        import_path(tmp_path)


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    log=mangled(YARN_LOGS, 130),
    rows=mangled(JSTAT),
    gc=st.sampled_from(["8-serial", "25-serial"]),
    data=st.data(),
)
def test_fuzz(tmp_path, log, rows, gc, data):
    for name, text in (("log", log), ("rows", rows), ("gc", data.draw(mangled(gc_log(gc))))):
        (tmp_path / name).write_text(data.draw(st.sampled_from([text, text, ""])), errors="replace")
    try:
        events = import_files([NamedFile(tmp_path)], Hints(lambda _: None, interval=1))
    except HmtopError as error:
        assert error.remedy
    else:
        monitor = Monitor()
        monitor.feed_all(events)
        assert len(monitor.summaries()) >= len(only(Jvm, events)) > 0
