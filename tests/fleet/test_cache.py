import json
import os
import sqlite3
import time

import psutil
import pytest

from hmtop.fleet import cache
from tests.commands import running
from tests.engines.spark.material import answer, run
from tests.jvms import has_ended, wait_for


def test_a_second_run_reads_only_what_is_new_or_changed(logs, monkeypatch):
    logs.nights("etl", 8192, [200] * 5)
    first, second = answer("fleet", logs.path), answer("fleet", logs.path)
    assert (first["cached"], second["cached"], second["jobs"]) == (0, 5, first["jobs"])
    log = logs.add("etl")
    assert answer("fleet", logs.path)["cached"] == 5
    before = log.stat()
    log.write_text(log.read_text().replace('"etl"', '"elt"'))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert logs.jobs().keys() == {"etl", "elt"}
    monkeypatch.chdir(logs.path)
    assert answer("fleet", ".")["cached"] == 6
    monkeypatch.setattr(cache, "rules_version", lambda: b"another")
    assert answer("fleet", logs.path)["cached"] == 0


def changed_row(path):
    with sqlite3.connect(path) as database:
        database.execute("UPDATE summaries SET summary = CAST(replace(summary, 'etl', 'elt') AS BLOB)")


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"no database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        changed_row,
    ],
    ids=["deleted", "overwritten", "cut", "changed"],
)
def test_a_cache_that_is_lost_or_damaged_is_made_anew(logs, cache_file, harm):
    logs.nights("etl", 8192, [200] * 3)
    expected = logs.jobs()
    harm(cache_file)
    assert logs.jobs() == expected and answer("fleet", logs.path)["cached"] == 3


def test_it_works_where_no_cache_can_be_written(logs, cache_file):
    logs.add("etl")
    cache_file.parents[1].touch()
    result = run("advise", logs.path, "--job", "etl", "--flags")
    assert result.stdout.startswith("--conf") and result.stderr.count("without the cache") == 1


@pytest.mark.slow
def test_a_kill_leaves_no_worker_and_two_runs_at_once_agree(logs):
    log = logs.add("etl")
    for number in range(400):
        (logs.path / f"application_2_{number}").write_text(log.read_text().replace('_1"', f'_{number + 2}"'))
    with running("fleet", logs.path, "--json") as killed:
        workers = []
        while killed.poll() is None and not (workers := psutil.Process(killed.pid).children()):
            time.sleep(0.01)
    wait_for(lambda: all(map(has_ended, workers)))
    with running("fleet", logs.path, "--json") as one, running("fleet", logs.path, "--json") as other:
        (first, complaint), (second, _) = one.communicate(), other.communicate()
    assert (json.loads(first)["jobs"], complaint) == (json.loads(second)["jobs"], "")
    assert json.loads(first)["jobs"][0]["runs"] == answer("fleet", logs.path)["cached"] == 401
