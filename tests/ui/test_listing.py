import pytest

from hmtop.model.views import Alert
from hmtop.ui.listing import ORDERS, Listing
from hmtop.ui.tasks.columns import task_columns
from tests.ui.fixed import task

FLAGGED = {"alerts": (Alert("growing", 0, 0, ""),), "verdict": "over"}
TASKS = [
    task("ended", job_id="a", state="ended", risk=0.99),
    task("roomy", job_id="b", risk=0.2, host="node2"),
    task("tight", job_id="a", risk=0.9),
    task("died", job_id="c", state="ended", **FLAGGED),
    task("dictionary", job_id="b", risk=0.4, **FLAGGED),
    task("leak", job_id="c", job_name="Join Users", risk=0.8, **FLAGGED),
]


def names(listing):
    return [one.name for one in listing.tasks(TASKS)]


def test_flagged_tasks_come_first_then_running_ones_by_risk():
    assert names(Listing()) == ["leak", "dictionary", "died", "tight", "roomy", "ended"]


def test_a_small_change_of_risk_moves_no_row():
    tasks = [task("b", risk=0.58), task("a", risk=0.51)]
    assert [one.name for one in Listing().tasks(tasks)] == ["a", "b"]


def test_by_job_keeps_each_job_together_with_the_worst_first():
    assert names(Listing("JOB")) == ["leak", "died", "dictionary", "roomy", "tight", "ended"]


@pytest.mark.parametrize(
    ("words", "found"),
    [("JOIN users", ["leak"]), ("node2", ["roomy"]), ("flagged ended", ["died"]), ("[", [])],
)
def test_a_filter_needs_all_its_words_in_any_case(words, found):
    assert names(Listing(words=words)) == found


def test_every_column_sorts_with_readings_missing():
    blank = task("blank", pid=None, phase=None, new_used=None, live_high=None, rss=None, gc_share=None)
    assert {column.name for column in task_columns(nodes=True, wide=True)} == {*ORDERS, "JOB"}
    assert all(len(Listing(order).tasks([*TASKS, blank])) == 7 for order in ORDERS)


def test_a_job_has_its_worst_verdict_and_its_counts():
    jobs = [
        (job.key, job.verdict, job.tasks, job.running, job.flagged, job.nodes)
        for job in Listing().jobs(TASKS)
    ]
    assert jobs == [("c", "over", 2, 1, 2, 1), ("b", "over", 2, 2, 1, 2), ("a", "ok", 2, 1, 0, 1)]
