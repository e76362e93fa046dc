import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from hmtop.events.jvm import Notice
from hmtop.metrics import names
from hmtop.metrics.exporter import MAX_LABEL, Exporter
from hmtop.metrics.prometheus import Point
from hmtop.metrics.rebuild import views_from
from hmtop.monitor.monitor import Monitor
from tests.prometheus import lint, require
from tests.recorded import END, HEALTHY, LEAKING, START, copy_of, recorded

ROOT = Path(__file__).parents[2]


class Node:
    """An exporter that has seen the recording up to the clock."""

    def __init__(self, events):
        self.now, self._events = START, list(events)
        self.monitor = Monitor()
        self.exporter = Exporter(self.monitor, "node1", 120, lambda: self.now)

    def run_until(self, t):
        self.now = t
        self.exporter.feed([event for event in self._events if event.t <= t])
        self._events = [event for event in self._events if event.t > t]
        return self

    def text(self):
        registry = CollectorRegistry()
        registry.register(self.exporter)
        return generate_latest(registry).decode()

    def points(self):
        samples = (s for family in text_string_to_metric_families(self.text()) for s in family.samples)
        return [Point({"__name__": s.name, **s.labels}, (self.now, s.value)) for s in samples]

    def tasks(self):
        return {task.attempt: task for task in views_from(self.points(), self.now)}


@pytest.mark.parametrize("at", [START + 0.2, START + 60, END])
def test_a_task_read_back_from_its_metrics_is_the_task(at):
    node = Node(recorded()).run_until(at)
    rebuilt = node.tasks()
    for task in node.monitor.snapshot(at).tasks:
        back = rebuilt[task.attempt]
        fields = ["key", "host", "first_seen", *names.INFO_LABELS, *names.STATUS_LABELS, *names.FROM_VIEW]
        assert {name: getattr(back, name) for name in fields} == {
            name: getattr(task, name) for name in fields
        }
        assert [(a.code, a.t, a.message) for a in back.alerts] == [
            (a.code, a.t, a.message) for a in task.alerts
        ]
        causes = [
            each.diagnosis and (each.diagnosis.cause, each.diagnosis.next_step) for each in (back, task)
        ]
        assert causes[0] == causes[1]


def test_promtool_accepts_the_metrics_whatever_a_job_is_called():
    name = 'a"} 1\nfake_metric 1\\ \x1b[2J' + "x" * 5000
    events = [*copy_of(recorded(), 1, job_name=name), Notice(START, "yarn", "YARN does not answer.")]
    node = Node(events).run_until(START + 100)
    assert not lint(node.text())
    (shown,) = {task.job_name for task in node.tasks().values()}
    assert (shown[:20], len(shown)) == ('a"} 1 fake_metric 1\\', MAX_LABEL)


def test_a_missing_reading_is_left_out():
    node = Node(replace(e, rss=None) if hasattr(e, "rss") else e for e in recorded()).run_until(START + 60)
    assert "hmtop_task_old_used_bytes" in node.text()
    assert "hmtop_task_rss_bytes" not in node.text()


def test_an_ended_task_lingers_and_then_is_dropped():
    node = Node(recorded()).run_until(END + 100)
    assert node.tasks()[LEAKING].ending == "out-of-memory"
    assert set(node.run_until(END + 115).tasks()) & {HEALTHY, LEAKING} == {LEAKING}
    assert [point.metric["__name__"] for point in node.run_until(END + 121).points()] == [names.NODE]


def test_ended_tasks_are_dropped_even_if_nobody_scrapes():
    assert Node(recorded()).run_until(END + 200).monitor.summaries() == []


def test_a_stuck_sampler_stops_vouching_for_its_tasks():
    node = Node(recorded()).run_until(START + 40)
    assert node.tasks()[HEALTHY].verdict == "ok"
    node.now += 60
    task = node.tasks()[HEALTHY]
    assert (task.state, task.verdict, task.old_used) == ("stale", "unknown", None)


def test_series_from_another_release_or_half_a_scrape_do_no_harm():
    points = Node(recorded()).run_until(START + 60).points()
    points += [
        Point({"__name__": names.STATUS, "task": "only-a-status", "state": "running"}, (0, 1)),
        Point({"__name__": names.START, "task": "not-a-number"}, (0, float("nan"))),
        Point({"__name__": "hmtop_task_novelty", "task": points[-1].metric["task"]}, (0, 1)),
    ]
    assert {task.attempt for task in views_from(points, START + 60)} == {HEALTHY, LEAKING}


def test_the_manual_lists_every_metric():
    manual = (ROOT / "docs" / "cluster.md").read_text()
    found = {point.metric["__name__"] for point in Node(recorded()).run_until(START + 100).points()}
    assert [name for name in found if f"`{name.removeprefix('hmtop_task_')}`" not in manual] == []


def test_the_alert_rules_pass_their_tests():
    command = [require("promtool"), "test", "rules", ROOT / "deploy" / "alerts.test.yml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
