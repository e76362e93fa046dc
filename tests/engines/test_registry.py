"""The seam: an engine that the tree knows nothing of shows everywhere."""

import json
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.commands import HMTOP, on_terminal, running
from tests.jvms import wait_for
from tests.prometheus import exporter


@pytest.fixture
def pot(jvms, monkeypatch):
    """A JVM whose pool is 20 MiB, and that holds 100."""
    monkeypatch.setenv("HMTOP_ENGINES", "tests.engines.toy")
    monkeypatch.chdir(Path(__file__).parents[2])
    return jvms.start("-Dtoy.pool=20", "-XX:+UseParallelGC").do("array 100", "gc")


def tasks(*arguments):
    output = subprocess.run([*HMTOP, *map(str, arguments), "--json"], capture_output=True).stdout
    return [(task["engine"], task["name"], task["verdict"]) for task in json.loads(output)["tasks"]]


def test_it_is_listed_unasked(pot):
    assert ("toy", "pot-7", "over") in tasks("ps")


def test_it_is_exported_recorded_checked_and_drawn(pot, tmp_path):
    trace = tmp_path / "toy.jsonl"
    with exporter("--pid", pot.pid, "--interval", 0.05, "-o", trace) as (process, url):
        metrics = wait_for(lambda: 'verdict="over"' in (text := httpx.get(url).text) and text)
        process.terminate()
        process.wait()
    assert 'engine="toy"' in metrics
    assert 'phase="steep"' in metrics
    assert tasks("check", trace) == [("toy", "pot-7", "over")]
    with running("check", trace, "--csv") as check:
        assert "steep_live_high" in check.communicate()[0]
    with on_terminal("--pid", pot.pid) as terminal:
        terminal.expect(r"pot-7 +tea +steeping")
        terminal.press("3")
        terminal.expect(r"pool +20M")
        assert terminal.quit() == 0
