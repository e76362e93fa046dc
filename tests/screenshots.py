"""python -m tests.screenshots [FOLDER]: photographs the app as it watches the demo's jobs on YARN.

The pictures are PNG, so they look the same everywhere. Only the names of the host and the user are changed.
"""

import asyncio
import sys
import tempfile
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

from hmtop.cli.flags.services import yarn_source
from hmtop.demo.cluster import running_cluster
from hmtop.demo.show import running_jobs
from hmtop.feeds.live import LiveFeed
from hmtop.feeds.replay import ReplayFeed
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from hmtop.trace.reader import read_events
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.neutral import HOST, USER, neutral
from tests.ui.harness import screen

SIZE = (132, 36)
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
    def __init__(self, shown, folder):
        self._shown, self._folder = shown, folder

    async def __call__(self, name, *keys):
        await self._shown.press(*keys)
        self._shown.app.clear_notifications()
        await self._shown.settle()
        self._shown.picture(self._folder / f"{name}.png", ZOOM)
        print(self._folder / f"{name}.png")


def leak_has(shown, condition):
    task = shown.viewer.selected
    return task is not None and task.job_name == "leak" and condition(task)


async def photograph_live(feed, folder):
    async with screen(feed, feed, SIZE) as shown:
        take = Camera(shown, folder)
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


async def photograph_replay(trace, folder):
    with ReplayFeed([trace], Assumptions()) as feed:
        async with screen(feed, size=SIZE) as shown:
            take = Camera(shown, folder)
            await shown.until(lambda: shown.viewer.frame.status.loading is None)
            await take("alerts", "4")
            await take("replay", "enter")


async def photograph_sort(folder):
    with LiveFeed(Watch(), Assumptions()) as feed:
        async with screen(feed, feed, SORT_SIZE) as shown:
            await shown.press("5", "enter")
            await shown.finish_actions(PATIENCE)
            await Camera(shown, folder)("sort")


def keep_ours(feed, source, target):
    jvms = {task.jvm for task in feed.snapshot(None).tasks}
    with TraceWriter(target) as writer:
        writer.write(neutral(event for event in read_events(source) if getattr(event, "jvm", None) in jvms))


def main(folder="screenshots"):
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch("socket.gethostname", return_value=HOST),
    ):
        everything, trace = Path(scratch, "all.jsonl"), Path(scratch, "last-night.jsonl")
        with running_cluster(print) as cluster, DemoFeed(cluster) as feed, running_jobs(cluster, print):
            feed.record(everything)
            asyncio.run(photograph_live(feed, folder))
            feed.record(None)
            keep_ours(feed, everything, trace)
        asyncio.run(photograph_replay(trace, folder))
        asyncio.run(photograph_sort(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
