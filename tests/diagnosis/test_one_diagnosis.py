"""`check`, `advise`, the screen, the page and `explain` agree, and none of them clears a job that failed."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop.cli import hmtop
from hmtop.diagnosis.from_run import advice_from
from hmtop.engines.mapreduce.records import attempt_failure
from hmtop.jvm.errors import message_of
from hmtop.jvm.flags import geometry_of
from hmtop.report.plain import to_text
from hmtop.text import MIB
from tests.diagnosis.samples import NAMED, SAMPLES, explained
from tests.monitor.script import Script

ALL_CLEAR = re.compile(r"No findings|No setting needs to change|none flagged")
JOB = "1700000000000_0001"
COUNTERS = "INFO mapreduce.Job: Counters: 4\n\tLaunched map tasks=4\n\tLaunched reduce tasks=2\n"
TASKS = [
    sample
    for sample in SAMPLES
    if sample.verdict[0] == "mapreduce" and sample.verdict[1] in ("map", "reduce")
]
THROWN = [sample for sample in TASKS if re.search(r"OutOfMemoryError.*\n\tat ", sample.text)]
seeded = settings(max_examples=40, deadline=None, derandomize=True)


def run(*args, text=None):
    return CliRunner().invoke(hmtop, [*map(str, args)], input=text, catch_exceptions=False)


def thrown(sample):
    """The message and frames of its innermost error."""
    error = "OutOfMemoryError" + sample.text.rpartition("OutOfMemoryError")[2]
    return message_of(error), tuple(re.findall(r"\tat (?:[\w.]+/)?(\S+)", error))


def console(kind, diagnostics):
    return (
        f"INFO mapreduce.Job: Task Id : attempt_{JOB}_{kind[0]}_000000_0, Status : FAILED\n{diagnostics}\n"
        f"INFO mapreduce.Job: Job job_{JOB} failed with state FAILED due to: Task failed\n{COUNTERS}"
    )


@pytest.mark.parametrize("sample", THROWN, ids=lambda sample: sample.name)
def test_a_watched_task_with_only_its_stack_gets_the_cause_that_explain_gives(sample):
    task = Script(sample.verdict[1]).log("out_of_memory", *thrown(sample)).exit()
    assert (task.view.diagnosis.failure, task.view.diagnosis.cause) == sample.verdict[2:]


def test_a_history_reads_an_attempts_error_as_explain_does():
    for sample in TASKS:
        if sample.verdict[3] not in ("child-process", "host-memory") and "TaskTracker" not in sample.name:
            failure = attempt_failure(sample.text)
            assert sample.verdict[2] == (failure.shortage if failure else "none"), sample.name


def test_a_stack_in_reduce_outranks_a_log_that_is_still_shuffling():
    task = Script("reduce").sample().log("shuffle_limits", limit=600 * MIB, single=150 * MIB).young(300)
    assert task.view.phase == "shuffle_sort"
    task.log("out_of_memory", *thrown(next(each for each in THROWN if "own list" in each.name))).exit()
    assert task.view.diagnosis.cause not in ("shuffle-segments", "sort-buffer")


@seeded
@given(st.sampled_from(THROWN), st.booleans(), st.booleans(), st.integers(0, 4), st.integers(100, 3000))
def test_a_dead_task_never_shows_as_fine_and_no_figure_passes_its_limit(
    sample, killed, ends, readings, limit
):
    task = Script(sample.verdict[1], settings={"mapred.child.java.opts": "-Xmx200m"} if ends else {})
    task.log("shuffle_limits", limit=limit * MIB, single=limit * MIB // 4)
    for _ in range(readings):
        task.young(20)
    task.log("killed", "physical") if killed else task.log("out_of_memory", *thrown(sample))
    if ends:
        task.exit()
    assert task.view.alerts
    assert task.view.verdict != "ok"
    printed = " ".join("\n".join(to_text(task.monitor.summaries(), [advice_from(())], 120)).split())
    assert not ALL_CLEAR.search(printed)
    assert not re.search(r"- of |the - ", printed)
    assert all(int(part) <= int(whole) for part, whole in re.findall(r"(\d+)M of the (\d+)M heap", printed))


@pytest.mark.parametrize("command", ["check", "advise"])
def test_the_text_of_any_error_is_used_and_never_cleared(command, tmp_path):
    for sample in SAMPLES[::3]:
        (tmp_path / "console.txt").write_text(sample.text)
        result = run(command, tmp_path / "console.txt")
        assert result.exit_code == (command == "check" and sample.verdict[2] != "none"), sample.name
        assert result.stdout.strip(), sample.name
        assert not ALL_CLEAR.search(result.output), sample.name


def test_every_text_gets_the_same_first_change_from_explain_check_and_advise(tmp_path):
    for sample in SAMPLES:
        (tmp_path / "console.txt").write_text(sample.text)
        wanted = [[each.key, each.value] for each in explained(sample.text)[0].changes[:1]]
        for command in ("check", "advise"):
            changes = json.loads(run(command, "--json", tmp_path / "console.txt").stdout)["changes"]
            assert [[each["key"], each["value"]] for each in changes[:1]] == wanted, (command, sample.name)


@pytest.mark.parametrize("command", ["predict", "advise"])
@pytest.mark.parametrize(
    "diagnostics", ["Error: Java heap space", "Timed out after 600 secs", "Error: Metaspace"]
)
def test_the_counters_of_a_failed_job_get_no_all_clear(command, diagnostics, tmp_path):
    (tmp_path / "console.txt").write_text(console("map", diagnostics))
    result = run(command, "--counters", tmp_path / "console.txt", "-D", "mapreduce.map.memory.mb=4096")
    assert not ALL_CLEAR.search(result.stdout)
    assert "oversized" not in result.stdout
    assert "Saves" not in result.stdout


@seeded
@given(
    st.sampled_from(["map", "reduce"]),
    st.sampled_from(["heap", "physical", "virtual"]),
    st.sampled_from([512, 1024, 1536, 4096, 6144]),
    st.integers(20, 110),
    st.booleans(),
)
def test_advice_never_lowers_what_a_job_died_of(tmp_path_factory, kind, failure, container, percent, stated):
    heap = container * percent // 100
    kill = (
        f"Container is running beyond {failure} memory limits. Current usage: {container + 9} MB of"
        f" {container} MB physical memory used; {container * 3} MB of {container * 2} MB virtual memory used."
    )
    path = tmp_path_factory.mktemp("job") / "console.txt"
    path.write_text(console(kind, "Error: Java heap space" if failure == "heap" else kill))
    keys = f"mapreduce.{kind}.memory.mb", f"mapreduce.{kind}.java.opts"
    flags = (
        [f"-D{keys[0]}={container}", f"-D{keys[1]}=-Xmx{heap}m"] if stated or failure != "physical" else []
    )
    advice = json.loads(run("advise", "--json", "--counters", path, *flags).stdout)
    values = {change["key"]: change["value"] for change in advice["changes"]}
    assert values or advice["notes"]
    assert int(values.get(keys[0], container)) >= container
    if failure == "heap":
        assert geometry_of(values.get(keys[1], f"-Xmx{heap}m").split()).xmx >= heap * MIB
    else:
        assert int(values[keys[0]]) > container


def test_changed_options_keep_every_other_flag():
    others = "-Dfile.encoding=UTF-8 -XX:+HeapDumpOnOutOfMemoryError -verbose:gc"
    flags = shlex.split(run("advise", "--flags", "-D", f"mapred.child.java.opts=-Xmx64m {others}").stdout)
    assert (
        dict(flag[2:].split("=", 1) for flag in flags)["mapreduce.map.java.opts"].partition(" ")[2] == others
    )
    secret = ("-D", f"mapred.child.java.opts=-Xmx64m {others} -Ddb.password=hunter2")
    assert "java.opts" not in run("advise", "--flags", *secret).stdout
    assert "hunter2" not in run("advise", *secret).output + run("advise", "--json", *secret).output


def test_an_initial_heap_that_fills_its_container_is_a_risk_and_not_waste():
    stated = ["-Dmapreduce.map.memory.mb=4096", "-Dmapreduce.map.java.opts=-Xms3700m -Xmx3700m"]
    findings = json.loads(run("predict", "--json", *stated).stdout)["findings"]
    assert [each["code"] for each in findings if "container" in each["code"]] == ["container-too-small"]
    cured = shlex.split(run("advise", "--flags", *stated).stdout)
    assert "container-too-small" not in run("predict", "--json", *stated, *cured).stdout


def test_the_master_is_sized_for_the_number_of_tasks():
    def codes(*flags):
        return {each["code"] for each in json.loads(run("predict", "--json", *flags).stdout)["findings"]}

    assert "master-heap" not in codes("--maps", 2000)
    many = ("--maps", 300_000, "-Dyarn.app.mapreduce.am.command-opts=-Xmx1g -Dzone=UTC")
    assert "master-heap" in codes(*many)
    flags = shlex.split(run("advise", "--flags", *many).stdout)
    assert any(flag.endswith("m -Dzone=UTC") for flag in flags)
    assert not {"master-heap", "master-container"} & codes(*many, *flags)


@pytest.mark.parametrize(("java", "refused"), [(8, False), (17, True)])
def test_a_collector_that_the_release_lacks_is_an_error(java, refused):
    result = run("predict", "--java", java, "-Dmapreduce.map.java.opts=-Xmx800m -XX:+UseConcMarkSweepGC")
    assert ("will not start" in result.stdout) == refused


def test_an_error_that_is_glued_to_the_words_before_it_still_flags_the_task(tmp_path):
    log = NAMED["mapreduce: sort buffer"].replace("child : java", "child in memoryjava")
    (tmp_path / "syslog").write_text(log)
    (task,) = json.loads(run("check", "--json", tmp_path / "syslog").stdout)["tasks"]
    assert task["ending"] == "out-of-memory"


def test_advice_for_a_map_that_ran_out_raises_its_heap_and_leaves_the_reducers_alone(tmp_path):
    (tmp_path / "console.txt").write_text(
        console("map", "Error: Java heap space").replace("failed with", "ended in")
    )
    stated = ["-Dmapreduce.map.java.opts=-Xmx280m", "-Dmapreduce.reduce.memory.mb=6144"]
    advice = json.loads(run("advise", "--json", "--counters", tmp_path / "console.txt", *stated).stdout)
    values = {change["key"]: change["value"] for change in advice["changes"]}
    assert geometry_of(values["mapreduce.map.java.opts"].split()).xmx >= 560 * MIB
    assert not [key for key in values if ".reduce." in key]
