import contextlib
from pathlib import Path

import psutil
import pytest

from hmtop.demo import janitor
from hmtop.demo.jobs import JOBS
from hmtop.demo.site import QUICK_START
from hmtop.feeds.live import LiveFeed
from hmtop.feeds.replay import ReplayFeed
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from tests.jvms import wait_for
from tests.sources.attaching import listening
from tests.sources.staged import job_xml, start_task
from tests.ui.harness import screen

# A leaking mapper, and a reducer that keeps its segments, on YARN. Each was looked at twice, then confirmed.
RECORDING = Path(__file__).parent / "fixtures" / "snapshots.jsonl.gz"
PATIENCE = 240


@contextlib.asynccontextmanager
async def watching(pid, recording=None):
    with LiveFeed(Watch(pids=(pid,), interval=0.1), Assumptions()) as feed:
        feed.record(recording)
        async with screen(feed, feed) as shown:
            await shown.until(lambda: shown.viewer.selected)
            yield shown


@contextlib.asynccontextmanager
async def replaying(path, size=(80, 24)):
    with ReplayFeed([path], Assumptions()) as feed:
        async with screen(feed, size=size) as shown:
            await shown.until(lambda: shown.viewer.frame.status.loading is None)
            await shown.press("$", "2")
            yield shown


def start_suspect(jvms, folder):
    """A mapper with 70 MiB more in Old than predicted, which no full collection has looked at."""
    (folder / "job.xml").write_text(job_xml({"io.sort.mb": "40", "mapreduce.job.reduces": "1"}))
    puppet = start_task(jvms, folder, "-Xms256m", "-Xmn16m")
    return puppet.do("thread SpillThread", "array 40", "hold 70", "churn 30")


@pytest.mark.parametrize(("commands", "verdict"), [((), "over"), (("release", "array 40"), "ok")])
async def test_confirm_asks_first_then_settles_a_suspect_and_is_replayed(jvms, tmp_path, commands, verdict):
    puppet, trace = start_suspect(jvms, tmp_path).do(*commands), tmp_path / "run.jsonl"
    async with watching(puppet.pid, trace) as shown:
        await shown.press("2")
        await shown.until("◆ suspect")
        await shown.press("c")
        assert "The JVM pauses" in shown.words
        await shown.press("n")
        assert "0 full" in shown.line("GC pauses")
        await shown.press("c", "y")
        await shown.until("all else that the full GC left", PATIENCE)
        await shown.until("1 full")
        assert shown.viewer.selected.verdict == verdict
        assert ("Puppet$Hoard" in shown.text) == (verdict == "over")
        live = shown.line("User resident")
    async with replaying(trace) as shown:
        assert (shown.viewer.selected.verdict, shown.line("User resident")) == (verdict, live)
        assert "c confirm" not in shown.words
        await shown.press("0")
        assert "No snapshot of this heap" in shown.words


async def test_a_dump_is_written_where_the_user_says(jvms, tmp_path):
    async with watching(jvms.start().pid) as shown:
        await shown.press("2", "d")
        assert "Free disk is checked first" in shown.words
        shown.app.screen.query_one("Input").value = str(tmp_path / "heap.hprof")
        await shown.press("enter")
        await shown.until("Wrote")
    assert (tmp_path / "heap.hprof").read_bytes().startswith(b"JAVA PROFILE")


async def test_a_refusal_is_shown_and_the_tab_stays_usable(jvms):
    async with watching(jvms.start("-XX:+DisableAttachMechanism").pid) as shown:
        await shown.press("2", "h", "y")
        await shown.until("-XX:+DisableAttachMechanism")
        assert "Press h" in shown.words


async def test_stale_counters_bring_an_offer_of_jmx_which_j_turns_on_and_off(jvms):
    pid = jvms.start("-XX:+UseSerialGC", "-Xms256m", version=25).do("array 20").pid
    async with watching(pid) as shown:
        await shown.until("press j")
        assert not shown.viewer.selected.new_used
        await shown.press("j")
        assert "MB that stay" in shown.words
        assert not listening(pid)
        await shown.press("y")
        await shown.until(lambda: shown.viewer.selected.source == "jmx", PATIENCE)
        await shown.until(lambda: not shown.viewer.selected.problems)
        assert shown.viewer.selected.new_used > 20 << 20
        await shown.press("j")
        await shown.until(lambda: shown.viewer.selected.source == "perf" and not listening(pid))


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_all_of_it_fits_and_e_lists_the_rest(size):
    async with replaying(RECORDING, size) as shown:
        assert "hmtop.jobs.LeakedRecord is user code's largest class: 74M" in shown.words
        assert shown.line("Sort buffer").split()[2:4] == ["100M", "100M"]
        for text in ("allocates", "promotes", "Allocation Failure", "metaspace", "unexplained", "Pace.sleep"):
            assert text in shown.text
        assert "┃" not in shown.text
        await shown.press("e", "end")
        assert "LineMapper.map" in shown.text
        assert "Sort buffer" not in shown.text


async def test_a_reducers_segments_come_from_its_log_and_a_tiny_screen_survives():
    async with replaying(RECORDING) as shown:
        await shown.press("]")
        assert shown.line("Shuffle segments").split()[2:5] == ["48M", "48M", "the"]
        assert "No class beyond the framework stands out" in shown.words
        await shown.resize(20, 5)
        assert "ago" in shown.text


def mapper_of(cluster, run):
    for process in janitor.members(cluster.folder):
        with contextlib.suppress(psutil.Error):
            attempt = f"{run.job_id}_m_000000_0".replace("job", "attempt")
            if process.name() == "java" and attempt in process.cmdline():
                return process
    assert run.running, run.console.read_text()
    return None


@pytest.mark.hadoop
@pytest.mark.timeout(900)
async def test_on_a_real_leaking_task_the_tab_names_the_class(cluster):
    options = " ".join([*QUICK_START, "-Xmx512m"])
    settings = {"demo.map.leak": 80, "demo.map.seconds": 900, "mapreduce.map.java.opts": options}
    run = cluster.submit(JOBS["leak"].having(settings))
    mapper = wait_for(lambda: mapper_of(cluster, run), 600)
    try:
        async with watching(mapper.pid) as shown:
            await shown.until(lambda: shown.viewer.selected.phase == "map_spill", PATIENCE)
            await shown.press("2", "h", "y")
            await shown.until("garbage included", PATIENCE)
            for _ in range(50):  # until it has leaked enough to stand out
                await shown.press("h")
                await shown.finish_actions()
                if "hmtop.jobs.LeakedRecord is user code's largest class" in shown.words:
                    break
            assert "hmtop.jobs.LeakedRecord is user code's largest class" in shown.words
            assert shown.line("user code ").split()[-2][0] == "+"
            assert shown.line("kvbuffer").split()[1:3] == ["1", "100M"]
            assert "hmtop.jobs." in shown.line("Running")
    finally:
        with contextlib.suppress(psutil.Error):
            mapper.kill()
