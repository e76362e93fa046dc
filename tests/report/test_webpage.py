import math
import re

from hmtop.diagnosis.from_run import advice_from
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import Series
from hmtop.report import webpage as page
from hmtop.report.outline import by_job
from hmtop.report.svg import SvgChart
from hmtop.text import MIB
from tests.recorded import VERSION_1


def render():
    monitor = load([VERSION_1], Assumptions())

    def history(task):
        return monitor.series(task.view.key, task.view.first_seen, task.view.last_seen, page.POINTS)

    return page.to_html(
        monitor.summaries(),
        [advice_from(())] * len(by_job(monitor.summaries())),
        history,
        "night",
        [("skipped 1 damaged line")],
    )


def test_the_page_needs_nothing_else_and_links_to_the_flagged_task():
    html = render()
    assert not re.search(r"src=|url\(|@import|<link|https?:", html)
    (anchor,) = re.findall(r'href="#(\w+)"', html)
    assert re.search(rf"<details id={anchor} open>\s*<summary><b>m_000001_0", html)
    assert html.count("<b>Old</b>") == 3
    assert "skipped 1 damaged line" in html


def test_only_the_worst_tasks_get_charts(monkeypatch):
    monkeypatch.setattr(page, "MAX_CHARTED", 1)
    charted = [part for part in render().split("<details") if "<svg" in part]
    assert ["m_000001_0" in part for part in charted] == [True]


def test_a_line_breaks_at_a_gap_and_a_prediction_steps():
    columns = {"used": [MIB, 2 * MIB, math.nan, MIB], "resident": [MIB, MIB, 2 * MIB, 2 * MIB]}
    chart = SvgChart(Series(0, 3, [0, 1, 2, 3], columns), 0, 500, 100)
    drawing = chart.draw("Heap", [("used", "used"), ("resident", "resident"), ("rss", "rss")], None)
    paths = dict(re.findall(r'<path class="(\w+)" d="([^"]*)"', drawing))
    assert re.findall("[ML]", paths["used"]) == ["M", "L", "M"]
    assert re.findall("[MLHV]", paths["resident"]) == ["M", "H", "V", "H", "V"]
    assert "rss" not in paths
