"""`advise --job --flags` in a scheduler's line, which nobody reads, night after night."""

import subprocess

import pytest

from tests.engines.spark.material import events_of, run
from tests.fleet.made import DAY, HEAP

OVERHEAD = "spark.executor.memoryOverhead"
OPTIONS, DEFAULTS = "spark.executor.extraJavaOptions", "spark.executor.defaultJavaOptions"
LIMIT = "-XX:MaxDirectMemorySize="
GIVEN_UP = "nothing is raised any further"


def night(logs, ending, live=100, **own):
    """Runs with the flags after the line's `own` settings, and gives what they came to."""
    conf = {HEAP: "1g"} | own | logs.flags()
    logs.add("etl", logs.heap() or 1024, live, ending=ending, conf=conf)
    return conf


@pytest.mark.parametrize("one_file", [False, True])
@pytest.mark.parametrize("others", ["-XX:+UseG1GC", "-Dname='a b'", '-Dall="*"', "-Xss1m\t-ea"])
def test_the_shell_passes_on_whole_settings_and_nothing_else(logs, others, one_file):
    log = logs.add("etl", 2048, ending="direct", conf={OPTIONS: f"{others} {LIMIT}64m"})
    result = run("advise", log if one_file else logs.path, "--job", "etl", "--flags")
    line = ["sh", "-c", "printf '%s\\n' $(cat) etl.py"]
    words = subprocess.run(line, input=result.stdout, capture_output=True, text=True, check=True).stdout
    *flags, script = words.splitlines()
    assert (script, set(flags[::2])) == ("etl.py", {"--conf"})
    assert {flag.partition("=")[0] for flag in flags[1::2]} - {HEAP, DEFAULTS} == {OVERHEAD}
    assert LIMIT in result.stdout + result.stderr and not set(words) & set("'\"*")


def test_a_limit_goes_where_it_needs_no_quotes_and_replaces_none_of_the_jobs_options(logs):
    own = {OPTIONS: "-XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.nio=ALL-UNNAMED"}
    night(logs, "direct", **own)
    cured = night(logs, "", **own)
    assert (cured[DEFAULTS], cured[OPTIONS]) == (f"{LIMIT}2048m", own[OPTIONS])
    assert night(logs, "", **own)[DEFAULTS] == cured[DEFAULTS]


def test_room_for_a_limit_that_nobody_has_raised_is_given_once(logs):
    nights = [night(logs, "direct", **{OPTIONS: f"-ea {LIMIT}64m"}) for _ in range(6)]
    assert len({conf[OVERHEAD] for conf in nights[1:]}) == 1
    assert f"{LIMIT}128m" in run("advise", logs.path, "--job", "etl", "--flags").stderr


@pytest.mark.parametrize(("ending", "raises"), [("heap", 2), ("container", 3), ("direct", 3), ("pool", 3)])
def test_raising_stops_where_it_has_not_helped(logs, ending, raises):
    """The heap's death is a leak's, whose cure is in the code."""
    nights = [night(logs, ending) for _ in range(8)]
    assert nights[raises - 1] != nights[raises] and all(conf == nights[-1] for conf in nights[raises:])
    job = logs.jobs()["etl"]
    assert (job["state"], job["changes"]) == ("failing", []) and GIVEN_UP in " ".join(job["notes"])


def test_it_stays_stopped_when_the_first_deaths_are_long_past(logs):
    for _ in range(3):
        night(logs, "heap")
    logs.add("etl", 4096, ending="heap", night=100)
    logs.nights("etl", 4096, [100] * 31, ending="heap")
    assert logs.heap() == 4096


def test_good_nights_that_needed_no_more_do_not_start_it_again(logs):
    for ending in ["heap", "", ""] * 6:
        night(logs, ending)
    assert logs.heap() == 4096


def test_a_raise_that_the_job_grew_into_has_helped(logs):
    for heap in (1024, 2048, 4096, 8192):
        logs.add("etl", heap, 0.45 * heap)
        logs.add("etl", heap, heap, ending="heap")
    assert logs.heap() == 16384


def test_so_has_one_with_two_good_weeks(logs):
    for heap in (1024, 2048, 4096, 8192):
        logs.nights("etl", heap, [100] * 14, plugin=False)
        logs.add("etl", heap, ending="heap", plugin=False)
    assert logs.heap() == 16384


def test_deaths_at_one_size_are_no_tries_and_another_shortage_has_its_own(logs):
    logs.nights("etl", 1024, [100] * 5, ending="heap")
    assert logs.heap() == 2048
    for _ in range(3):
        night(logs, "heap")
    assert OVERHEAD not in night(logs, "container") and OVERHEAD in logs.flags()


def test_the_users_own_larger_size_is_kept(logs):
    for _ in range(4):
        night(logs, "heap")
    logs.add("etl", 32768, ending="heap")
    assert logs.heap() == 32768


@pytest.mark.parametrize(
    ("fixture", "name", "heaps"),
    [
        ("code-set-after-join", "set_after_join", [1536, 4608]),
        ("code-stream-join", "stream_join", [1024, 2048]),
    ],
)
def test_time_is_bought_twice_for_a_cure_in_code(logs, fixture, name, heaps):
    """A real death, as if it came again in each larger heap."""
    given = [512]
    for day in range(5):
        events = [each for each in events_of(fixture) if not each.keys() & {"hmtopBatches", "Maximum Memory"}]
        for event in events:
            event.get("Spark Properties", {}).update({HEAP: f"{given[-1]}m"})
            event.get("Executor Resource Requests", {}).get("memory", {}).update(Amount=given[-1])
            if "App ID" in event:
                event.update({"App ID": f"app-{day}", "Timestamp": event["Timestamp"] - (5 - day) * DAY})
        logs.write(events)
        given.append(logs.heap(name))
    assert given[1:] == heaps + heaps[-1:] * 3


def test_a_name_that_no_run_has_gives_no_flags_and_the_nearest_names(logs):
    log = logs.add("nightly_etl")
    alone = run("advise", log, "--job", "other", "--flags")
    assert (alone.exit_code, alone.stdout) == (0, "")
    logs.add("nightly_etl")
    mistyped = run("advise", logs.path, "--job", "nightly_elt")
    assert mistyped.exit_code == 2 and "(there are nightly_etl)" in mistyped.stderr
