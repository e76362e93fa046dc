"""The same task at ten times the size, or ten times the speed, gets the same verdict."""

from pathlib import Path

import pytest

from hmtop.engines.mapreduce.formulas import objects
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.monitor import Monitor
from hmtop.trace.reader import read_events
from tests.monitor.scaling import faster, larger

RECORDINGS = sorted((Path(__file__).parents[1] / "recordings").glob("*.jsonl.gz"))


def judged(events, assumptions=None):
    monitor = Monitor(assumptions)
    monitor.feed_all(events)
    return [
        (task.worst, bool(task.view.alerts), task.view.diagnosis and task.view.diagnosis.cause)
        for task in monitor.summaries(brief=True)
    ]


@pytest.fixture(params=RECORDINGS, ids=lambda path: path.name.partition(".")[0], scope="module")
def recording(request):
    events = list(read_events(request.param))
    return events, judged(events)


def test_at_ten_times_the_speed(recording):
    events, verdicts = recording
    assert judged(faster(events, 10)) == verdicts


def test_at_ten_times_the_size(recording, monkeypatch):
    """The least tolerance and the framework's baseline are sizes too."""
    events, verdicts = recording
    baseline = objects.baseline
    monkeypatch.setattr(objects, "baseline", lambda context: 10 * baseline(context))
    assert (
        judged(larger(events, 10), Assumptions(tolerance_floor=10 * Assumptions().tolerance_floor))
        == verdicts
    )


def test_the_same_tasks_are_flagged_where_the_recording_alone_is_larger(recording):
    events, verdicts = recording
    assert [flagged for _, flagged, _ in judged(larger(events, 10))] == [
        flagged for _, flagged, _ in verdicts
    ]
