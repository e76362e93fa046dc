"""A rise that was taken for garbage."""

from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.estimate.growth import Growth
from hmtop.monitor.estimate.thresholds import Thresholds
from hmtop.text import MIB
from tests.engines.spark.material import FIXTURES


def test_once_much_of_it_proves_live_none_is_discounted_and_all_counts_towards_the_rate():
    growth = Growth(Thresholds())
    for second, excess in enumerate([100, 0, 100, 200, 300]):
        growth.collected(second, excess * MIB, 500 * MIB, excess * MIB, 0, 1)
    assert growth.churned == 300 * MIB
    assert growth.rate(4) == 0

    growth.prove(4, 150 * MIB)
    assert growth.churned == 0
    assert growth.rate(4) == 100 * MIB


def test_old_that_grows_at_edens_cost_commits_no_more_than_the_heap():
    monitor = load([FIXTURES / "code-set-after-join.zstd"], Assumptions(), warn=lambda _: None)
    (view,) = (view for view in monitor.snapshot().tasks if view.name == "exec-0")
    history = monitor._tasks[view.key].history
    rows = (history[index] for index in range(len(history)))
    assert 0.9 * view.max_heap < max(row.new_committed + row.old_committed for row in rows) <= view.max_heap
