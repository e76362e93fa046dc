"""python -m tests.screenshots [SET...]: photographs the app, into screenshots/.

`spark` and `mapreduce` watch the demo's jobs as they run, `diagnosis` and `jobs` show the logs of real runs,
and `sort` runs a benchmark. The pictures are PNG, so they look the same everywhere. Only the names of the
host and the user are changed.
"""

import asyncio
import contextlib
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

from hmtop.cli import hmtop
from hmtop.cli.flags.services import yarn_source
from hmtop.demo.cluster import running_cluster
from hmtop.demo.show import running_jobs
from hmtop.demo.spark.application import running_application
from hmtop.engines import registry
from hmtop.feeds.live import LiveFeed
from hmtop.feeds.replay import ReplayFeed
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from hmtop.system.yarn.client import Client
from hmtop.trace.reader import read_events
from hmtop.trace.writer import TraceWriter
from hmtop.ui.jobs.app import Choices, JobsApp
from tests.benchmarks.neutral import HOST, USER, neutral
from tests.ui.harness import screen
from tests.ui.picture import save_png

FOLDER = Path("screenshots")
DEAD_JOB = Path("tests/engines/spark/fixtures/code-set-after-join.zstd")
NIGHTS = "tests/fleet/nights.tar.xz"
SIZE = (132, 36)
JOBS_SIZE = (132, 24)
DIAGNOSIS_SIZE = (132, 46)
SORT_SIZE = (132, 40)
ZOOM = 1.5
PATIENCE = 150


class DemoFeed(LiveFeed):
    """Leaves out the tasks of any other cluster on this machine."""

    def __init__(self, cluster):
        yarn = yarn_source({"yarn": cluster.resource_manager, "history_server": cluster.history_server})
        super().__init__(Watch(interval=0.5), Assumptions(), yarn)
        self._cluster = cluster

    def ours(self, task):
        return task.job_id is not None and self._cluster.logs(task.job_id).exists()

    def snapshot(self, at):
        snapshot = super().snapshot(at)
        return replace(
            snapshot, tasks=tuple(replace(task, user=USER) for task in snapshot.tasks if self.ours(task))
        )

    def moments(self, kind, key):
        listed = {task.key for task in self.snapshot(None).tasks}
        return [moment for moment in super().moments(kind, key) if moment[1] in listed]


class Camera:
    def __init__(self, shown):
        self._shown = shown

    async def __call__(self, name, *keys):
        await self._shown.press(*keys)
        self._shown.app.clear_notifications()
        await self._shown.settle()
        self._shown.picture(FOLDER / f"{name}.png", ZOOM)
        print(FOLDER / f"{name}.png")


def leak_has(shown, condition):
    task = shown.viewer.selected
    return task is not None and task.job_name == "leak" and condition(task)


async def photograph_live(feed):
    async with screen(feed, feed, SIZE) as shown:
        take = Camera(shown)
        await shown.until(lambda: leak_has(shown, lambda task: task.alerts), PATIENCE)
        await shown.press("2", "h", "y")
        await shown.finish_actions()
        await shown.press("1")
        await shown.until(lambda: leak_has(shown, lambda task: task.verdict == "over"), PATIENCE)
        await asyncio.sleep(2)
        await take("tasks")
        await take("whole-heap", "v")
        await shown.press("2", "h")
        await shown.finish_actions()
        await take("heap")
        await take("model", "3", "e", *"io.sort.mb=40", "enter")
        await shown.press("x", "1", "v", "t")
        await shown.resize(80, 24)
        await take("light-80x24")
        await shown.press("t")
        await shown.resize(*SIZE)
        await shown.until(lambda: shown.viewer.selected.state == "ended", PATIENCE)


async def photograph_replay(trace):
    with ReplayFeed([trace], Assumptions()) as feed:
        async with screen(feed, size=SIZE) as shown:
            take = Camera(shown)
            await shown.until(lambda: shown.viewer.frame.status.loading is None)
            await take("alerts", "4")
            await take("replay", "enter")


async def photograph_spark(feed):
    async with screen(feed, feed, SIZE) as shown:
        await shown.until(lambda: getattr(shown.viewer.selected, "verdict", None) == "over", 2 * PATIENCE)
        await Camera(shown)("spark", "v")


async def photograph_diagnosis():
    with ReplayFeed([DEAD_JOB], Assumptions()) as feed:
        async with screen(feed, size=DIAGNOSIS_SIZE) as shown:
            await shown.until(lambda: shown.viewer.frame.status.loading is None)
            await Camera(shown)("diagnosis", "enter")


async def photograph_jobs(fleet):
    app = JobsApp(fleet, Choices())
    async with app.run_test(size=JOBS_SIZE) as pilot:
        await pilot.press("down")
        await pilot.pause()
        save_png(
            [list(strip) for strip in app.screen._compositor.render_strips()], FOLDER / "jobs.png", zoom=ZOOM
        )


async def photograph_sort():
    with LiveFeed(Watch(), Assumptions()) as feed:
        async with screen(feed, feed, SORT_SIZE) as shown:
            await shown.press("5", "enter")
            await shown.finish_actions(PATIENCE)
            await Camera(shown)("sort")


def keep_ours(feed, source, target):
    jvms = {task.jvm for task in feed.snapshot(None).tasks}
    with TraceWriter(target) as writer:
        writer.write(neutral(event for event in read_events(source) if getattr(event, "jvm", None) in jvms))


def mapreduce():
    with tempfile.TemporaryDirectory() as scratch:
        everything, trace = Path(scratch, "all.jsonl"), Path(scratch, "last-night.jsonl")
        with running_cluster(print) as cluster, DemoFeed(cluster) as feed, running_jobs(cluster, print):
            feed.record(everything)
            asyncio.run(photograph_live(feed))
            feed.record(None)
            keep_ours(feed, everything, trace)
        asyncio.run(photograph_replay(trace))


def spark():
    with running_application(print) as address:
        remote = registry.named("spark").remote(address, Client(), True, False)
        with LiveFeed(Watch(), Assumptions(), remote=remote) as feed:
            asyncio.run(photograph_spark(feed))


def jobs():
    with (
        mock.patch("hmtop.ui.terminal.require_terminal"),
        mock.patch("hmtop.ui.jobs.app.browse", lambda fleet, _: asyncio.run(photograph_jobs(fleet))),
        contextlib.suppress(SystemExit),
    ):
        hmtop(["fleet", NIGHTS, "--screen"])


SETS = {
    "spark": spark,
    "diagnosis": lambda: asyncio.run(photograph_diagnosis()),
    "jobs": jobs,
    "mapreduce": mapreduce,
    "sort": lambda: asyncio.run(photograph_sort()),
}

if __name__ == "__main__":
    os.environ["HMTOP_SPARK_UI"] = "off"  # no driver on this machine is ours
    with mock.patch("socket.gethostname", return_value=HOST):
        for name in sys.argv[1:] or SETS:
            SETS[name]()
