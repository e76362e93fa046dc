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
from hmtop.demo.site import QUICK_START
from hmtop.demo.spark.install import compile_applications, install
from hmtop.demo.spark.submit import APPLICATIONS, scratch_spark
from hmtop.diagnosis.from_text import explain
from tests.hive import hive_session


class Casualty(NamedTuple):
    name: str
    runner: str
    program: str
    settings: dict
    failure: str
    """What it was set up to die of."""


_MAP_ONLY = {"mapreduce.job.reduces": 0, "demo.input.mb": 2}
_SLOW = {**_MAP_ONLY, "demo.map.seconds": 8}
"""Long enough for the NodeManager to look twice."""
_OPTIONS, _CONTAINER = "mapreduce.map.java.opts", "mapreduce.map.memory.mb"
_LOCAL = {"mapreduce.framework.name": "local", _OPTIONS: "-Xmx128m -XX:+UseSerialGC"}
_SHUFFLE = {
    "demo.maps": 2,
    "demo.input.mb": 60,
    "demo.record.bytes": 10_000,
    "mapreduce.task.io.sort.mb": 10,
    "mapreduce.reduce.shuffle.input.buffer.percent": 0.95,
    "mapreduce.reduce.shuffle.memory.limit.percent": 0.6,
}
_ROWS = "(SELECT posexplode(split(space({}), ' ')))"
CASUALTIES = (
    Casualty(
        "sort-buffer",
        "mapreduce",
        "count",
        {**_LOCAL, "demo.input.mb": 2, "mapreduce.task.io.sort.mb": 200},
        "heap",
    ),
    Casualty("shuffle", "mapreduce", "sort", _LOCAL | _SHUFFLE, "heap"),
    Casualty(
        "dictionary", "mapreduce", "count", {**_LOCAL, **_MAP_ONLY, "demo.map.dictionary.mb": 200}, "heap"
    ),
    Casualty(
        "direct-buffers", "mapreduce", "count", {**_LOCAL, **_MAP_ONLY, "demo.map.direct": 100}, "direct"
    ),
    Casualty(
        "leak",
        "mapreduce",
        "count",
        {**_MAP_ONLY, _CONTAINER: 1024, _OPTIONS: "-Xmx96m -XX:+UseSerialGC", "demo.map.leak": 90},
        "heap",
    ),
    Casualty(
        "child-process", "mapreduce", "sort", {**_SLOW, _CONTAINER: 1024, "demo.map.child": 600}, "physical"
    ),
    Casualty(
        "heap-fills-container",
        "mapreduce",
        "count",
        {**_SLOW, _CONTAINER: 640, _OPTIONS: "-Xms620m -Xmx620m -XX:+AlwaysPreTouch"},
        "physical",
    ),
    Casualty("address-space", "mapreduce", "count", {**_SLOW, _CONTAINER: 320}, "virtual"),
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


_SITE = {
    "yarn.nodemanager.vmem-check-enabled": "true",
    "yarn.nodemanager.vmem-pmem-ratio": "5",
    "yarn.app.mapreduce.am.resource.mb": "1024",
    "mapreduce.map.maxattempts": "2",  # the client prints nothing of a task's last attempt
    "mapreduce.admin.map.child.java.opts": " ".join(QUICK_START),
}


@contextlib.contextmanager
def _mapreduce():
    with running_cluster(site=_SITE) as cluster:

        def run(program, settings):
            local = settings.get("mapreduce.framework.name") == "local"
            if local:  # the demo starts such a client with the maps' options, as `hadoop` does with these
                client = (
                    f"{' '.join(QUICK_START)} {settings[_OPTIONS]} {settings.get('HADOOP_CLIENT_OPTS', '')}"
                )
                settings = settings | {_OPTIONS: client}
            job = cluster.submit(Job("casualty", program, settings), local=local)
            return job.wait(), job.console.read_text(errors="replace")

        yield run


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


RUNNERS = {"mapreduce": _mapreduce, "spark": _spark, "hive": _hive}


def attempt(run, folder, casualty):
    succeeded, console = run(casualty.program, casualty.settings)
    (folder / f"{casualty.name}.txt").write_text(console)
    if succeeded:
        return "did not fail"
    failure = explain([[console.encode()]])[0]
    if not failure.changes:
        return f"{failure.summary} No change: STILL FAILS"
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
