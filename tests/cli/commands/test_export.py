import resource

import httpx
import psutil
import pytest

from hmtop.cli.commands import export
from hmtop.errors import HmtopError
from hmtop.events.jvm import Exit, Sample
from hmtop.trace.reader import read_events
from hmtop.trace.rotation import RotatingWriter, Rotation
from tests.commands import running
from tests.jvms import wait_for
from tests.prometheus import exporter, lint
from tests.sources.staged import ATTEMPT, job_xml, start_task


def scraped(url, text, present=True):
    return wait_for(lambda: (text in (metrics := httpx.get(url).text)) == present and metrics)


def test_serves_on_loopback_records_and_drops_an_ended_task(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml({"io.sort.mb": "20"}))
    task = start_task(jvms, tmp_path).do("thread SpillThread", "array 100", "gc")
    trace = tmp_path / "t.jsonl.gz"
    with exporter("--pid", task.pid, "--interval", 0.05, "--linger", 1, "-o", trace) as (process, url):
        sockets = psutil.Process(process.pid).net_connections()
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
        metrics = scraped(url, 'verdict="over"')
        assert f'attempt="{ATTEMPT}"' in metrics
        assert not lint(metrics)
        with running("export", "--listen", httpx.URL(url).port, "--yarn", "off") as second:
            assert "already in use" in second.communicate()[1]
        assert second.returncode == 2
        task.stop()
        scraped(url, "hmtop_task_", present=False)
        process.terminate()
        assert process.wait() == 0
    assert {Sample, Exit} <= set(map(type, read_events(trace)))


def test_a_full_disk_stops_the_recording_but_not_the_metrics(jvms, tmp_path):
    arguments = ("--pid", jvms.start().pid, "--interval", 0.02, "-o", tmp_path / "t")
    with exporter(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))) as (
        _,
        url,
    ):
        assert 'state="running"' in scraped(url, "Not recording: File too large")


def test_recording_to_a_folder_resumes_when_there_is_room(tmp_path, monkeypatch):
    def full(events):
        raise HmtopError("disk", "No space left on device", "Make room")

    recording = export._Recording(lambda: RotatingWriter(tmp_path, "n", Rotation(), list))
    monkeypatch.setattr(recording._writer, "write", full)
    assert "No space left" in recording.write([Exit(1.0, "lost")])[0].text
    assert recording.write([Exit(2.0, "too soon")]) == []
    monkeypatch.setattr(export, "RETRY", 0)
    assert recording.write([])[0].text == ""
    recording.write([Exit(3.0, "kept")])
    recording.close()
    assert [event.jvm for event in read_events(max(tmp_path.iterdir()))] == ["kept"]


@pytest.mark.parametrize("address", ["localhost", "127.0.0.1:70000", ""])
def test_a_bad_address_is_refused(address):
    with pytest.raises(HmtopError, match="not an address"):
        export._serve(address, None)
