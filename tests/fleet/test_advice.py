"""States and sizes from all of a job's runs, as `fleet` and `advise --job` give them."""

import random

import pytest

from hmtop.sizes import parse_size
from hmtop.text import GIB
from tests.engines.spark.material import answer, run
from tests.fleet.made import HEAP

OVERHEAD = "spark.executor.memoryOverhead"
NEW_PLAN = ("Scan parquet totals", "Exchange", "Window")


def test_a_job_is_sized_for_its_worst_run_and_keeps_its_room_outside_the_heap(logs):
    logs.nights("etl", 8192, [300] * 5)
    calm = logs.heap()
    logs.nights("etl", 8192, [900, 300, 300, 300])
    assert calm < 900 and 1.8 * 900 < logs.heap() < 2500
    assert logs.flags()[OVERHEAD] == "819m"
    job = logs.jobs()["etl"]
    assert (job["state"], job["runs"], job["estimated"], job["forecast"]) == ("oversized", 9, False, None)
    assert job["gb_hours"] == pytest.approx(9 * 9, rel=0.01)  # YARN rounds 8192 + 819 up
    assert job["wasted_gb_hours"] == pytest.approx(9 * (8192 - logs.heap()) / 1024, rel=0.01)


def test_more_runs_earn_a_smaller_margin(logs):
    heaps = []
    for _ in range(4):
        logs.add("etl", 8192, 600)
        heaps.append(logs.heap())
    assert heaps == sorted(set(heaps), reverse=True)


def test_what_no_collection_saw_is_allowed_for_however_many_runs_pass(logs):
    logs.add("etl", 8192, 40, 2000)
    for _ in range(12):
        logs.add("etl", heap := logs.heap(), 40, 200)
        assert heap > 2000


def test_garbage_that_only_a_large_heap_held_is_not(logs):
    heap = 16384
    for _ in range(14):
        logs.add("etl", heap, 300, 300 + heap // 2)
        heap = logs.heap()
    assert 1.8 * 300 < heap < 2048


@pytest.mark.parametrize("seed", range(3))
def test_a_submit_line_that_takes_the_flags_settles_and_dies_only_at_its_own_size(logs, seed):
    chance, heaps = random.Random(seed), []
    for _ in range(12):
        heaps.append(heap := logs.heap() or 1024)
        live = 1200 * chance.uniform(0.9, 1.1)
        logs.add("etl", heap, min(live, heap), ending="heap" * (live > heap))
    assert heaps[0] == 1024 and min(heaps[1:]) >= 2048 and len(set(heaps[1:])) <= 2


def test_a_size_that_suits_is_printed_again_but_is_no_change(logs):
    logs.add("etl", 8192, 400)
    logs.nights("etl", 1024, [450] * 8)
    job = logs.jobs()["etl"]
    assert (logs.heap(), job["state"], job["changes"]) == (1024, "ok", [])


@pytest.mark.parametrize("plugin", [True, False])
def test_it_never_goes_back_to_a_size_at_which_it_died(logs, plugin):
    logs.add("etl", 2048, 2000, ending="heap", plugin=plugin)
    assert (logs.heap(), logs.jobs()["etl"]["state"]) == (4096, "failing")
    logs.nights("etl", 4096, [100] * 10, plugin=plugin)
    assert (logs.heap(), logs.jobs()["etl"]["state"]) == (4096, "ok")
    logs.add("etl", 1024, 1000, ending="heap", plugin=plugin)
    assert logs.heap() == 4096


def test_a_death_long_ago_under_another_plan_still_bars_its_size(logs):
    logs.add("etl", 2048, 2000, ending="heap")
    logs.add("etl", 8192, 100, night=100, operators=NEW_PLAN)
    logs.nights("etl", 8192, [100] * 31, operators=NEW_PLAN)
    assert 2048 < logs.heap() < 4096


def test_after_a_death_in_a_shrunk_heap_it_returns_to_the_size_that_served(logs):
    logs.nights("etl", 8192, [200] * 2)
    logs.add("etl", 768, 760, ending="heap")
    assert logs.heap() == 8192


def test_a_kill_raises_the_overhead_which_then_stays(logs):
    logs.add("etl", 4096, 2500, ending="container", python=900)
    flags = logs.flags()
    assert parse_size(flags[OVERHEAD]) > GIB and logs.heap() == 4096
    logs.nights("etl", 4096, [2500] * 2, conf={OVERHEAD: flags[OVERHEAD]}, python=900)
    assert (logs.flags(), logs.jobs()["etl"]["state"]) == (flags, "ok")


def test_a_death_at_the_present_size_is_not_forgotten_unless_the_code_changed(logs):
    for name in ("etl", "fixed"):
        logs.add(name, 2048, 2000, ending="heap")
    logs.nights("fixed", 2048, [900] * 2, operators=NEW_PLAN)
    logs.nights("etl", 2048, [900] * 2)
    assert {name: job["state"] for name, job in logs.jobs().items()} == {"etl": "failing", "fixed": "ok"}
    logs.nights("etl", 2048, [900] * 6)
    assert (logs.jobs()["etl"]["state"], logs.heap()) == ("at-risk", 4096)


def test_a_failure_that_is_not_of_memory_changes_no_size(logs):
    logs.nights("etl", 8192, [200] * 3)
    logs.add("etl", ending="bug")
    job = logs.jobs()["etl"]
    assert (job["state"], job["changes"], job["deaths"], logs.heap()) == ("failing", [], 0, 8192)


@pytest.mark.parametrize(
    "trouble", [{"ending": "bug"}, {"ending": "unexplained"}, {"spills": 3, "managed": 300}]
)
def test_trouble_that_began_with_a_smaller_heap_gives_heap_back(logs, trouble):
    logs.nights("etl", 4096, [320] * 3)
    logs.add("etl", 768, 320, **trouble)
    given_back = logs.heap()
    assert given_back > 900
    logs.nights("etl", given_back, [320] * 2)
    assert logs.heap() > 900


@pytest.mark.parametrize("more", [{"plugin": False}, {"ending": "open"}, {"spills": 1}])
def test_nothing_is_made_smaller_without_a_bound(logs, more):
    logs.nights("etl", 8192, [200] * 5, **more)
    assert logs.heap() in (None, 8192) and logs.jobs()["etl"]["changes"] == []


def test_a_plain_log_gives_an_estimate_and_no_flags(logs):
    logs.nights("etl", 8192, [200] * 5, plugin=False)
    job = logs.jobs()["etl"]
    assert (job["state"], job["estimated"], job["flags"], logs.flags()) == ("oversized", True, "", {})
    assert 30 < job["wasted_gb_hours"] < 40 and "~" in run("fleet", logs.path).stdout


def test_a_polled_log_is_a_bound(logs):
    logs.nights(
        "etl", 8192, [500] * 3, plugin=False, conf={"spark.executor.metrics.pollingInterval": "500ms"}
    )
    assert 1.8 * 650 <= logs.heap() < 2048


def test_a_run_that_bounds_nothing_still_shows_what_is_needed(logs):
    logs.nights("etl", 8192, [200] * 5)
    logs.add("etl", 8192, 3000, plugin=False)
    assert logs.heap() > 3150


@pytest.mark.parametrize("master", ["yarn", "spark://master:7077"])
def test_python_workers_keep_their_room(logs, master):
    logs.nights("etl", 8192, [100] * 3, python=1000, conf={"spark.master": master})
    overhead = int(logs.flags().get(OVERHEAD, "0m")[:-1])
    assert logs.heap() < 4096 and logs.heap() + overhead > 250 + 2 * 1000


def test_after_a_change_of_plan_the_older_runs_fade(logs):
    logs.nights("etl", 8192, [2500] * 5)
    heaps = []
    for _ in range(7):
        logs.add("etl", 8192, 300, operators=NEW_PLAN)
        heaps.append(logs.heap())
    assert heaps == sorted(heaps, reverse=True) and heaps[0] >= 1.8 * 2500 and heaps[-1] < 1024
    assert "plan changed 7 runs ago" in logs.jobs()["etl"]["notes"][0]


@pytest.mark.parametrize(
    ("query", "changed"),
    [
        (["Scan orders_20260302", "SortMergeJoin"], False),
        (["Scan orders_20260302", *["SortMergeJoin"] * 4], True),
    ],
)
def test_more_joins_are_another_plan_and_another_days_table_is_not(logs, query, changed):
    logs.add("etl", query=["Scan orders_20260301", "SortMergeJoin"])
    logs.add("etl", query=query)
    assert bool(logs.jobs()["etl"]["notes"]) == changed


@pytest.mark.parametrize(
    ("master", "own", "shrunk"),
    [("k8s://api", "", True), ("k8s://api", "-Xms8g", False), ("yarn", "", False)],
)
def test_only_the_initial_heap_that_a_pod_sets_follows_a_smaller_size(logs, master, own, shrunk):
    logs.add("etl", flags=["-Xms8g"], conf={"spark.master": master, "spark.executor.extraJavaOptions": own})
    assert (logs.heap() < 8192) == shrunk


def test_a_new_plan_that_was_not_measured_is_not_shrunk(logs):
    logs.nights("etl", 8192, [200] * 5)
    logs.add("etl", 8192, 200, operators=NEW_PLAN, plugin=False)
    assert logs.heap() == 8192


def test_a_plan_that_runs_once_a_week_does_not_fade(logs):
    for night in range(18):
        logs.add("etl", 8192, *[2000 if night == 3 else 200], **{"operators": NEW_PLAN} if night == 3 else {})
    assert logs.heap() >= 1.8 * 2000


@pytest.mark.parametrize(("read", "cause"), [(0, "time"), (10, "input")])
def test_a_growing_job_is_at_risk_until_it_is_raised(logs, read, cause):
    for live in range(400, 1400, 150):
        logs.add("etl", 2048, live, read=read * live)
    job = logs.jobs()["etl"]
    assert (job["state"], job["forecast"]["grows_with"], job["forecast"]["runs"]) == ("at-risk", cause, 4)
    assert job["forecast"]["low"] <= 4 < job["forecast"]["high"] and logs.heap() > 3000
    assert run("fleet", logs.path).exit_code == 1


def test_python_workers_that_grow_fill_the_container(logs):
    for python in range(200, 800, 100):
        logs.add("etl", 2048, 1500, python=python)
    job = logs.jobs()["etl"]
    assert (job["state"], job["forecast"]["fills"], job["changes"][0]["key"]) == (
        "at-risk",
        "container",
        OVERHEAD,
    )


def test_a_cache_that_grows_is_evicted_and_kills_nothing(logs):
    for cached in range(200, 1100, 150):
        logs.add("etl", 2048, cached + 100, managed=cached)
    assert logs.jobs()["etl"]["state"] == "ok"


def test_a_job_that_grows_is_not_shrunk_into_risk(logs):
    logs.nights("etl", 16384, range(200, 500, 30))
    logs.add("etl", logs.heap(), 500)
    assert logs.heap() < 4096 and logs.jobs()["etl"]["state"] == "ok"


@pytest.mark.parametrize("name", ["etl", "etl_v", "etl_v3", "pyspark-shell"])
def test_with_no_history_of_that_very_job_nothing_is_printed(logs, name):
    for _ in range(2):
        result = run("advise", logs.path, "--job", name, "--flags")
        assert (result.exit_code, result.stdout, "No flags" in result.stderr) == (0, "", True)
        logs.add("etl_v2")
        logs.add("pyspark-shell")
    assert logs.heap("etl.py") < 8192


def test_one_file_or_one_id_is_advised_as_a_single_run(logs):
    first = logs.add("etl", 8192, 200)
    logs.add("etl", 8192, 2000)
    alone = answer("advise", first)
    assert (
        answer("advise", first, "--job", "et")
        == answer("advise", logs.path, "--job", alone["job_id"])
        == alone
    )
    whole = answer("advise", logs.path, "--job", "etl")
    assert whole.keys() == alone.keys() | {"runs", "state", "forecast"}
    assert [each["changes"][0]["key"] for each in (alone, whole)] == [HEAP, HEAP] and whole["runs"] == 2
