"""The Sort tab over the live feed, with real runs."""

import contextlib
import signal

from hmtop.feeds.live import LiveFeed
from hmtop.feeds.replay import ReplayFeed
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from hmtop.text import GIB
from hmtop.vmstream.bench import room
from hmtop.vmstream.bench.plans import usual_peers
from tests.commands import running
from tests.ui.harness import screen
from tests.ui.tmux import HMTOP, Terminal
from tests.vmstream.bench.children import bench_children

LONG_STREAM = "bSSSSek"
"""64 GiB in 4 MiB blocks, with no peers: it is still running when the next key comes."""


@contextlib.asynccontextmanager
async def sort_tab(jvms, size=(80, 24)):
    puppet = jvms.start()
    with LiveFeed(Watch(pids=(puppet.process.pid,), interval=0.2), Assumptions()) as feed:
        async with screen(feed, feed, size) as shown:
            await shown.press("5")
            yield shown, feed


async def test_a_chosen_sort_runs_beside_its_peers_and_its_recording_shows_the_same(jvms, tmp_path):
    async with sort_tab(jvms) as (shown, feed):
        feed.record(tmp_path / "run.jsonl")
        await shown.press(*"SSSDkn")
        chosen = " ".join(shown.lines[1].split())
        assert chosen == "b sort s 64M d float64-normal k 64K blocks n 2 threads e with peers"
        await shown.press("enter")
        await shown.finish_actions()
        assert shown.text.count("verified") == 1 + len(usual_peers("sort"))
        assert "> hmtop, 2 threads" in shown.text
        assert all(label in shown.words for label in ("2n 128M", "n 64M", "predicted", "library", "virtual"))
        assert "rerun" in shown.lines[-1]
        await shown.click("2n bucket sort")
        assert "only for hmtop" in shown.text
        table = shown.lines[-6:-1]
    with ReplayFeed([tmp_path / "run.jsonl"], Assumptions()) as replay:
        async with screen(replay) as shown:
            await shown.press("5", "enter")
            await shown.until("libc qsort")
            await shown.press("up", "up")
            assert shown.lines[-7:-2] == table
            assert "with peers" not in shown.text
            assert not bench_children()
            await shown.press("0")
            assert "No benchmark had started" in shown.text


async def test_tasks_are_sampled_during_a_run_which_can_be_cancelled_and_run_again(jvms):
    async with sort_tab(jvms) as (shown, feed):
        await shown.press(*LONG_STREAM, "enter")
        await shown.until("recycled")
        before = feed.snapshot(None).tasks[0].last_seen
        await shown.until(lambda: feed.snapshot(None).tasks[0].last_seen > before)
        await shown.press("enter")
        [first] = bench_children()
        await shown.press("x")
        await shown.finish_actions()
        assert "not run" in shown.line("commit on fault")
        assert not first.is_running()
        await shown.press("enter")
        await shown.until(lambda: "waiting" in shown.text and bench_children())
    await shown.until(lambda: not bench_children())


async def test_a_crash_is_a_message(jvms):
    async with sort_tab(jvms) as (shown, _):
        await shown.press(*LONG_STREAM, "enter")
        await shown.until("recycled")
        bench_children()[0].send_signal(signal.SIGSEGV)
        await shown.until("crashed (Segmentation fault)")
        await shown.press("1")
        assert "Puppet" in shown.text


async def test_a_size_that_does_not_fit_is_refused_before_it_starts(jvms, monkeypatch):
    monkeypatch.setattr(room, "free_memory", lambda: (GIB, "the cgroup"))
    async with sort_tab(jvms) as (shown, feed):
        await shown.press("enter")
        assert "the cgroup has 1024M free" in shown.words
        assert not feed.sort_events(None)
        await shown.click("1G")
        assert "s 2G" in shown.lines[1]
        assert "Press enter" in shown.text


def test_what_the_command_recorded_replays_in_a_real_terminal(tmp_path):
    with running("bench", "io", "--size", "16m", "--dir", tmp_path, "-o", tmp_path / "io.jsonl") as process:
        assert process.wait() == 0
    with Terminal(f"{HMTOP} replay io.jsonl", cwd=tmp_path) as terminal:
        terminal.until("Sort")
        terminal.press("5")
        terminal.until("verified")
        terminal.press("w")
        terminal.until("slowed")
        terminal.until("Address space")
