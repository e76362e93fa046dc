"""Kills real jobs, applies the first change that `explain` gives for the console output, and runs them again.

It is given the console alone. Where it has no value, the one that it supposes from the defaults is used.
"""

import contextlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from hmtop.demo.build import find_jdk
from hmtop.demo.cluster import running_cluster
from hmtop.demo.jobs import Job
from hmtop.demo.spark.install import compile_applications, install
from hmtop.demo.spark.submit import APPLICATIONS, scratch_spark
from hmtop.diagnosis.explanation import explain
from tests.hive import hive_session


class Casualty(NamedTuple):
    name: str
    runner: str
    program: str
    settings: dict
    failure: str
    """What it was set up to die of."""


_MAP_ONLY = {"mapreduce.job.reduces": 0, "demo.input.mb": 4}
_SLOW = {**_MAP_ONLY, "demo.map.seconds": 20}
"""Long enough for the NodeManager to look twice."""
_ROWS = "(SELECT posexplode(split(space({}), ' ')))"
CASUALTIES = (
    Casualty("dictionary", "mapreduce", "count", {**_MAP_ONLY, "demo.map.dictionary.mb": 1000}, "heap"),
    Casualty("leak", "mapreduce", "count", {**_MAP_ONLY, "demo.map.leak": 600}, "heap"),
    Casualty(
        "shuffle",
        "mapreduce",
        "sort",
        {
            "demo.maps": 2,
            "demo.input.mb": 60,
            "demo.record.bytes": 10_000,
            "mapreduce.reduce.java.opts": "-Xmx128m -XX:+UseSerialGC",
            "mapreduce.reduce.shuffle.input.buffer.percent": 0.95,
            "mapreduce.reduce.shuffle.memory.limit.percent": 0.6,
        },
        "heap",
    ),
    Casualty("child-process", "mapreduce", "sort", {**_SLOW, "demo.map.child": 330}, "physical"),
    Casualty(
        "heap-fills-container",
        "mapreduce",
        "count",
        {
            **_SLOW,
            "mapreduce.map.memory.mb": 512,
            "mapreduce.map.java.opts": "-Xms500m -Xmx500m -XX:+AlwaysPreTouch",
        },
        "physical",
    ),
    Casualty("direct-buffers", "mapreduce", "count", {**_MAP_ONLY, "demo.map.direct": 280}, "direct"),
    Casualty("address-space", "checked", "count", _SLOW, "virtual"),
    Casualty(
        "results", "spark", "collect", {"spark.driver.maxResultSize": "20m", "spark.demo.mb": 48}, "limit"
    ),
    Casualty(
        "partition-in-a-list",
        "spark",
        "buffer",
        {"spark.default.parallelism": 1, "spark.demo.mb": 1100, "spark.demo.width": 4000},
        "heap",
    ),
    Casualty(
        "map-join",
        "hive",
        f"SELECT max(length(concat(a.pos, b.wide))) FROM {_ROWS.format(1000)} a LEFT JOIN"
        f" (SELECT pos, rpad(pos, 9000, 'x') AS wide FROM {_ROWS.format(40_000)} r) b ON a.pos = b.pos",
        {"hive.tez.container.size": 512, "hive.tez.java.opts": "-Xmx300m"},
        "heap",
    ),
)


@contextlib.contextmanager
def _mapreduce(site=None):
    with running_cluster(site=site or {}) as cluster:

        def run(program, settings):
            job = cluster.submit(Job("casualty", program, settings))
            return job.wait(), job.console.read_text(errors="replace")

        yield run


def _checked():
    """YARN's own default, which the demo's cluster turns off."""
    return _mapreduce(
        {"yarn.nodemanager.vmem-check-enabled": "true", "yarn.app.mapreduce.am.resource.mb": "2048"}
    )


@contextlib.contextmanager
def _spark():
    jdk = find_jdk()
    installed = install(jdk)
    words = [
        "--master",
        "local-cluster[1,1,4096]",
        "--class",
        APPLICATIONS,
        str(compile_applications(installed, jdk)),
    ]
    with scratch_spark(installed, jdk) as spark:

        def run(program, settings):
            console = spark.home / "console.log"
            code = spark.submit([*words, program], settings, console).wait()
            return code == 0, console.read_text(errors="replace")

        yield run


@contextlib.contextmanager
def _hive():
    with running_cluster() as cluster, hive_session(cluster, "tez") as hive:

        def run(query, settings):
            result = hive.run("".join(f"SET {key}={value};" for key, value in settings.items()) + query)
            return result.succeeded, result.console

        yield run


RUNNERS = {"mapreduce": _mapreduce, "checked": _checked, "spark": _spark, "hive": _hive}


def attempt(run, folder, casualty):
    succeeded, console = run(casualty.program, casualty.settings)
    (folder / f"{casualty.name}.txt").write_text(console)
    if succeeded:
        return "did not fail"
    failure = explain([[console.encode()]])[0]
    first = {each.key: each.value or each.supposed for each in failure.changes if each.step == 1}
    succeeded, console = run(casualty.program, casualty.settings | first)
    (folder / f"{casualty.name}-again.txt").write_text(console)
    named = "right" if failure.failure == casualty.failure else "WRONG"
    return (
        f"{failure.role} {failure.failure} ({named}), {first}: {'succeeds' if succeeded else 'STILL FAILS'}"
    )


@click.command()
@click.argument("names", nargs=-1)
@click.option("--at-once", default=1, help="How many MapReduce jobs run together.")
def main(names, at_once):
    folder = Path(tempfile.mkdtemp(prefix="hmtop-cures-"))
    print(f"Consoles are kept in {folder}", flush=True)
    chosen = [each for each in CASUALTIES if each.name in names or not names]
    outcomes = []
    for runner in dict.fromkeys(each.runner for each in chosen):
        own = [each for each in chosen if each.runner == runner]
        with RUNNERS[runner]() as run, ThreadPoolExecutor(at_once if runner == "mapreduce" else 1) as pool:
            for casualty, outcome in zip(own, pool.map(partial(attempt, run, folder), own), strict=True):
                outcomes.append(outcome)
                print(f"{casualty.name}: {outcome}", flush=True)
    print(f"{sum(outcome.endswith('succeeds') for outcome in outcomes)} of {len(outcomes)} succeed")


if __name__ == "__main__":
    main()
