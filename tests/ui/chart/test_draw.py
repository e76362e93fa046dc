import math

from hypothesis import given
from hypothesis import strategies as st

from hmtop.model.views import Mark, Span
from hmtop.text import MIB
from hmtop.ui.chart.axis import draw_marks, draw_phases, draw_times
from hmtop.ui.chart.draw import SCALE_WIDTH, canvas_width, draw_plot
from hmtop.ui.chart.plot import Line, Plot, level
from hmtop.ui.rows import plain, row_width

WIDTH = 65
CELLS = canvas_width(WIDTH)


def drawn(*lines, end=100, height=6, **options):
    return draw_plot(Plot("Old", 0, end, lines, **options), WIDTH, height)[1:]


def dots(rows):
    return [plain(row)[SCALE_WIDTH : SCALE_WIDTH + CELLS] for row in rows]


def test_nothing_is_drawn_through_a_gap():
    rows = dots(drawn(Line("used", [0, 25, 50, 75, 100], [9, 9, math.nan, 9, 9])))
    assert " " not in rows[0][:10] + rows[0][-10:]
    assert all(row[11:-11].isspace() for row in rows)


def test_one_peak_among_thousands_of_points_reaches_the_top():
    values = [1.0] * 5000
    values[2500] = 100
    assert dots(drawn(Line("used", range(5000), values), end=5000))[0].strip()


def test_a_prediction_steps_instead_of_sloping():
    rows = dots(drawn(Line("resident", [0, 50, 100], [0, 100, 100], step=True)))
    assert [len(row.split()[0]) for row in rows[1:-1]] == [1, 1, 1]


def test_a_prediction_shows_where_usage_lies_on_it():
    rows = drawn(level("used", 9, 0, 100, "used", "solid"), level("resident", 9, 0, 100, "resident"))
    assert {"used", "resident"} <= {ink for _, ink in rows[0][2:-1]}


def test_labels_give_last_values_from_the_highest_down_and_never_overlap():
    lines = [level(name, value * MIB, 0, 100, "used") for name, value in (("a", 99), ("b", 101), ("c", 100))]
    labels = [plain(row).split()[-2:] for row in drawn(*lines)[:3]]
    assert labels == [["b", "101M"], ["c", "100M"], ["a", "99M"]]


def test_a_band_is_labelled_with_its_range():
    band = Line("live", [0, 100], [177 * MIB] * 2, "live", floor=[100 * MIB] * 2)
    assert plain(drawn(band)[0]).split()[-2:] == ["live", "100–177M"]


def test_a_logarithmic_scale_keeps_small_values_readable():
    lines = level("", 1 << 30, 0, 100, "used", "solid"), level("", 1 << 40, 0, 100, "live", "solid")
    assert [bool(row.strip()) for row in dots(drawn(*lines, log_floor=MIB))] == [
        True,
        False,
        True,
        False,
        False,
    ]


@given(
    st.lists(st.tuples(st.floats(-1e3, 1e3), st.floats(-1e3, 1e15) | st.just(math.nan)), max_size=20),
    st.integers(1, 90),
    st.integers(1, 12),
)
def test_any_points_stay_inside_any_size(points, width, height):
    points.sort(key=lambda point: point[0])
    times, values = [t for t, _ in points], [value for _, value in points]
    rows = draw_plot(Plot("Old", 0, 100, [Line("used", times, values, floor=values)]), width, height)
    assert len(rows) == height
    assert all(row_width(row) <= max(width, SCALE_WIDTH + 1) for row in rows)


def test_a_full_collection_outranks_a_young_one_in_the_same_cell():
    marks = [Mark(50, "full"), Mark(50.1, "young"), Mark(0, "spill"), Mark(999, "alert")]
    assert plain(draw_marks(marks, 0, 100, 10)) == "↑    F      F=full GC ↑=spill"


def test_phases_and_times_stand_at_their_moments():
    spans = [Span("setup", -20, 30), Span("map_spill", 30, 120)]
    assert plain(draw_phases(spans, 0, 120, 40)) == "┬ setup ──┬ map+spill " + "─" * 18
    assert plain(draw_times(1000, 1120, 1000, 40)).split() == ["╵0:00", "╵1:00", "╵2:00"]
