"""Runs Hive's jobs on Tez and YARN. A job's folder holds the recording, logs/ and console.log."""

import contextlib
import re

from hmtop.demo.cluster import running_cluster
from hmtop.events.jvm import Sample
from hmtop.trace.reader import read_events
from tests.benchmarks.firstlook import data
from tests.benchmarks.firstlook.outcome import TRACE, Outcome
from tests.benchmarks.scorecard.store import read_truths, trace_path
from tests.benchmarks.tez.pack import pack
from tests.benchmarks.tez.plan import Case
from tests.benchmarks.tez.recorder import HIVE_SITE, record_query
from tests.hive import hive_session

_MONEY = "decimal(15,2)"
_COLUMNS = {
    "lineitem": f"orderkey bigint, partkey bigint, suppkey bigint, linenumber int, quantity {_MONEY},"
    f" extendedprice {_MONEY}, discount {_MONEY}, tax {_MONEY}, returnflag string, linestatus string,"
    " shipdate date, commitdate date, receiptdate date, shipinstruct string, shipmode string, comment string",
    "orders": f"orderkey bigint, custkey bigint, totalprice {_MONEY}, orderdate date, orderpriority string,"
    " comment string",
    "customer": "custkey bigint, name string, nationkey bigint",
    "supplier": "suppkey bigint, nationkey bigint",
    "part": "partkey bigint, brand string, container string",
    "nation": "nationkey bigint, name string, regionkey bigint",
    "region": "regionkey bigint, name string",
}
_BESIDE_HEAP = 512
"""MiB of a container."""


@contextlib.contextmanager
def runner():
    """Gives a function of a job and its folder. Its jobs share one session, and no container."""
    site = HIVE_SITE | {"tez.grouping.max-size": 64_000_000, "tez.am.task.max.failed.attempts": 1}
    with running_cluster(memory_mb=4600) as cluster, hive_session(cluster, site=site) as hive:
        for name, columns in _COLUMNS.items():
            named = ", ".join(f"{name[0]}_{column}" for column in columns.split(", "))
            place = data.tables() / "tpch" / name
            made = hive.run(
                f"CREATE EXTERNAL TABLE {name} ({named}) STORED AS PARQUET LOCATION 'file://{place}'"
            )
            assert made.succeeded, made.console
        yield lambda job, folder: _run(cluster, hive, job, folder)


def _case(job, name):
    script = job.program
    if script.isdigit():
        script = re.sub("--.*", "", (data.tables() / "queries" / "tpch" / f"q{script}.sql").read_text())
    settings = {
        "hive.tez.container.size": job.heap + _BESIDE_HEAP,
        "hive.tez.java.opts": f"-Xmx{job.heap}m -XX:+Use{job.collector}GC",
    }
    return Case(name, script, settings | job.settings, job.causes[0] if job.causes else None, job.java)


def _run(cluster, hive, job, folder):
    case = _case(job, folder.name)
    outcome = Outcome(record_query(cluster, hive, case, folder.parent).succeeded)
    pack(case, folder, folder)
    trace_path(folder, case.name).rename(folder / TRACE)
    truths = read_truths(folder, case.name).values()
    if dead := next((truth for truth in truths if truth.cause), None):
        own = (event for event in read_events(folder / TRACE) if getattr(event, "jvm", "") == dead.jvm)
        outcome.began = min(truth.began for truth in truths)
        outcome.died = max(event.t for event in own if isinstance(event, Sample))
        outcome.victim, outcome.how = (
            dead.jvm,
            "OutOfMemoryError" if dead.failed else "little but full collections",
        )
    return outcome
