import contextlib

from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.feeds.live import LiveFeed
from hmtop.feeds.replay import ReplayFeed
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from tests.sources.staged import job_xml, start_task
from tests.ui.harness import screen

PATIENCE = 240


@contextlib.asynccontextmanager
async def heap_tab(feed, controls=None):
    async with screen(feed, controls) as shown:
        await shown.until(lambda: shown.viewer.selected and shown.viewer.frame.status.loading is None)
        await shown.press("$", "2")
        yield shown


async def test_a_dump_becomes_a_tree_that_is_recorded_and_named_in_reports(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml({"io.sort.mb": "1", "mapreduce.job.reduces": "1"}))
    puppet = start_task(jvms, tmp_path, "-Xms256m", "-Xmn16m").do("thread SpillThread", "hold 70", "gc")
    trace = tmp_path / "run.jsonl"
    with LiveFeed(Watch(pids=(puppet.pid,), interval=0.1), Assumptions()) as feed:
        feed.record(trace)
        async with heap_tab(feed, feed) as shown:
            await shown.press("o")
            assert "the JVM pauses" in shown.words
            await shown.press("n", "d", "ctrl+u")
            await shown.type(f"{tmp_path}/a")
            await shown.press("enter")
            await shown.until("is held by Puppet.held", PATIENCE)
            await shown.until(lambda: shown.viewer.selected.diagnosis, PATIENCE)
    with ReplayFeed([trace], Assumptions()) as feed:
        async with heap_tab(feed) as shown:
            assert "▾ Puppet.held" in shown.text and "reached by" in shown.text
            await shown.press("enter")
            assert "▸ Puppet.held" in shown.text and "reached by" not in shown.text
            await shown.click("▸ Puppet.held")
            await shown.press("end", "enter")
            assert "▾ reached by" in shown.text
            await shown.press("v")
            assert "HELD BY" not in shown.text
    checked = CliRunner().invoke(hmtop, ["check", str(trace), "--html", str(tmp_path / "a.html")])
    assert "Puppet.held" in checked.output and "is held by Puppet.held" in (tmp_path / "a.html").read_text()
    assert "Puppet.held" in CliRunner().invoke(hmtop, ["advise", str(trace)]).output
