import random
import re
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from hmtop.fleet.grouping import find, group
from hmtop.model.runs import Run

DAY = 86400


def spelled(form, night):
    moment = datetime(2026, 2, 26, 3, tzinfo=UTC) + timedelta(night, 617 * night, 1009 * night)
    chance = random.Random(night)
    return moment.strftime(form).format(
        n=night + 8,
        epoch=int(moment.timestamp()),
        uuid=uuid.UUID(int=chance.getrandbits(128)),
        hex=f"{chance.getrandbits(256):064x}",
        big=chance.getrandbits(50),
        pod="".join(chance.choices("abcdefghijklmnopqrstuvwxyz0123456789", k=8)),
        step="".join(chance.choices("ABCDEFGHJKLMNPQRSTUVWXYZ0123456789", k=13)),
    )


def run(name, start, plan=(1, 2, 3), program="", outcome="succeeded"):
    return Run("spark", f"app-{start}", name, "", program, start, start, outcome, plan=frozenset(plan))


def nightly(*forms, nights=12):
    return [
        run(spelled(form, night), night * DAY + at)
        for night in range(nights)
        for at, form in enumerate(forms)
    ]


def names(runs, *patterns):
    return {job.name: len(job.runs) for job in group(runs, [*map(re.compile, patterns)])}


FORMS = {
    "etl": [
        *(
            "etl_%Y-%m-%d",
            "etl-%Y%m%d",
            "etl%Y%m%d",
            "%Y-%m-%d etl",
            "etl %Y/%m/%d %H:%M:%S",
            "etl_%Y_%m_%d_%H",
        ),
        *(
            "etl_%Y%m%dT%H%M%S",
            "etl_%Y%m%d%H%M%S",
            "etl_%Y%m%d_%H%M",
            "etl-%Y-%m-%d-%H-%M-%S-{n:03}",
            "etl_%y%m%d",
        ),
        *("etl [%Y-%m-%dT%H:%M:%S.%fZ]", "etl (%d.%m.%Y)", "etl %m/%d/%y", "etl_%d%b%Y", "etl %B %d, %Y"),
        *("etl %a %b %d %H:%M:%S UTC %Y", "etl_%Y-%m", "etl_%Y%m", "etl_%Y-W%W", "etl %H:%M", "etl_%d-%m-%Y"),
        *("etl dt=%Y-%m-%d", "etl/year=%Y/month=%m/day=%d/hour=%H", "etl %Y-%m-%d %I:%M %p", "etl_%Y%m%d%H"),
        *("etl_{epoch}", "etl-{epoch}123", "etl_{epoch}.25", "etl-{uuid}", "etl_{uuid.hex}", "etl-{hex:.8}"),
        *("etl.scheduled__%Y-%m-%dT%H:%M:%S+00:00", "etl-manual__%Y-%m-%dT%H:%M:%S.%f+05:30", "etl-{pod}"),
        *("etl_%Y%m%d_attempt{n}", "etl (try {n})", "etl_%Y%m%d-retry-{n}", "etl run_id={n}", "etl #{n}"),
        *("etl-{n}", "etl_{n:05}", "etl s-{step}", "etl_{big}", "etl application_{epoch}000_{n:04}"),
        *("etl_%Y-%m-%d_%Y-%m-%d", "etl_%Y%m%d_{uuid}", "etl_%Y-%m-%d %H:%M:%S+0000"),
    ],
    "etl_v2_load": ["etl_v2_%Y%m%d_load", "etl_v2_{uuid}_load"],
    "nativespark-sales": ["nativespark-sales-jr_{hex}", "nativespark-sales-jr_{hex}_attempt_{n}"],
    "job-812345678901234": ["job-812345678901234-run-{big}"],
    "oozie:launcher:T=spark:W=sales:A=load": [
        "oozie:launcher:T=spark:W=sales:A=load:ID={n:07}-%y%m%d%H%M%S123-oozie-oozi-W"
    ],
}


@pytest.mark.parametrize(("name", "form"), [(name, form) for name in FORMS for form in FORMS[name]])
def test_runs_are_one_job_whatever_their_names_hold(name, form):
    jobs = group(nightly(form))
    assert [(job.name, len(job.runs)) for job in jobs] == [(name, 12)]
    assert find(jobs, name) == find(jobs, spelled(form, 3)) == find(jobs, spelled(form, 40)) == jobs


@pytest.mark.parametrize("nights", [1, 5])
@pytest.mark.parametrize(
    "jobs",
    [
        ["etl", "etl_v2", "etl_v3", "etl_v4"],
        [f"tpcds-q{number}" for number in range(1, 23)],
        [f"INSERT INTO sales(Stage-{number})" for number in range(1, 5)],
        [f"tpch_sf2000_q{number}" for number in range(1, 5)],
        [f"shard_{number}" for number in range(1, 9)],
        ["top10", "top100", "top1000", "window_7d", "window_30d", "report_2025", "report_2026"],
        ["sync_s3", "sync_ec2", "sync_db2", "dry_run", "retry_payments", "manual_fix", "may_sales", "facade"],
    ],
)
def test_other_numbers_and_words_name_other_jobs(jobs, nights):
    assert names(nightly(*(f"{job}_%Y%m%d" for job in jobs), nights=nights)) == dict.fromkeys(jobs, nights)


def test_an_id_that_comes_again_is_part_of_the_name():
    tenants = [f"sync_{uuid.UUID(int=10**37 * number)}" for number in (1, 2)] + [
        "load_1004571",
        "load_1004572",
    ]
    jobs = group(nightly(*(f"{tenant}_%Y%m%d" for tenant in tenants)))
    assert sorted(job.name for job in jobs) == sorted(tenants)
    assert find(jobs, "load_1004573_20270101") == []


def test_a_part_of_a_name_finds_nothing():
    jobs = group(nightly("etl_v2_%Y%m%d", "etl_v20"))
    assert [[job.name for job in find(jobs, name)] for name in ("etl", "etl_v2", "etl_v3")] == [
        [],
        ["etl_v2"],
        [],
    ]


@pytest.mark.parametrize(
    "form", ["pyspark-shell", "livy-session-{n}", "SparkSQL::10.0.0.{n}", "HIVE-{uuid}", ""]
)
def test_under_a_generic_name_the_script_or_else_the_plan_is_the_job(form):
    scripts = [run(spelled(form, n), n * DAY, program=f"{'ab'[n // 3]}.py") for n in range(6)]
    jobs = group(scripts)
    assert [[each.program for each in job.runs] for job in jobs] == [["a.py"] * 3, ["b.py"] * 3]
    assert (find(jobs, "b.py"), find(jobs, jobs[0].name)) == (jobs[1:], jobs[:1])
    assert find(jobs[:1], spelled(form, 0)) == []
    plans = [run(spelled(form, n), n * DAY, plan=(n % 2, 5, 6)) for n in range(6)]
    died = run(spelled(form, 7), 7 * DAY, plan=(1,), outcome="failed")
    assert [*names([*plans, died]).values()] == [3, 4]


def test_scripts_that_take_turns_under_one_name_are_two_jobs_and_a_renamed_one_is_not():
    assert names([run("etl", n * DAY, program="ab"[n % 2]) for n in range(4)]) == {"etl (a)": 2, "etl (b)": 2}
    assert names([run("etl", n * DAY, program="ab"[n // 2]) for n in range(4)]) == {"etl": 4}


def test_a_stray_script_does_not_take_a_job_its_name():
    assert names([run("etl", n * DAY, program="ab"[n == 4]) for n in range(9)]) == {"etl": 8, "etl (b)": 1}


def test_a_vague_name_is_a_jobs_while_only_one_has_it():
    runs = [run("main.py", n * DAY, program=f"{folder}/main.py") for n, folder in enumerate("aab")]
    assert names(runs[:2]) == {"main.py": 2}
    assert names(runs) == {"main.py (a/main.py)": 2, "main.py (b/main.py)": 1}


def test_runs_that_follow_within_minutes():
    assert names([run(f"etl-night-{n}", n) for n in range(6)]) == {"etl-night": 6}
    assert names([run(f"batch_{n % 3}", n) for n in range(6)]) == {f"batch_{n}": 2 for n in range(3)}
    assert names([run(f"load_100457{n % 2}", n) for n in range(6)]) == {"load_1004570": 3, "load_1004571": 3}


def test_runs_of_which_nothing_is_known_stay_apart():
    assert names([run("", n, plan=()) for n in range(2)]) == {"app-0": 1, "app-1": 1}


def test_a_pattern_overrides_the_grouping():
    runs = nightly("etl_v2_%Y%m%d", "etl_v3_%Y%m%d", "other_%Y%m%d", nights=2)
    assert names(runs, r"^(etl)_v\d") == {"etl": 4, "other": 2}
    assert len(names(runs, ".+")) == 6
