from hypothesis import given
from hypothesis import strategies as st

from hmtop.text import printable
from hmtop.ui.rows import abridge, fit, fit_row, plain, row_width, wrap

ROWS = st.lists(st.tuples(st.text("ab 漢é", max_size=12).map(printable), st.just("dim")), max_size=5)


@given(ROWS, st.integers(0, 40))
def test_a_fitted_row_is_exactly_as_wide_as_asked(row, width):
    assert row_width(fit_row(row, width)) == width


def test_cut_text_ends_in_an_ellipsis():
    assert (fit("wordcount", 5), fit("ok", 4, right=True), fit("漢字漢字", 5)) == ("word…", "  ok", "漢字…")


def test_wrapping_indents_and_keeps_inks():
    lines = wrap([("next ", "accent"), ("raise the heap to 512m", "")], 16, indent=5)
    assert [plain(line).rstrip() for line in lines] == ["next raise the", "     heap to", "     512m"]
    assert lines[0][0] == ("next ", "accent")


@given(ROWS, st.integers(4, 40))
def test_wrapping_loses_nothing_and_fits(row, width):
    lines = wrap(row, width, indent=1)
    assert "".join(map(plain, lines)).replace(" ", "") == plain(row).replace(" ", "")
    assert all(row_width([(plain(line).rstrip(), "")]) <= width for line in lines)


def test_abridging_keeps_the_first_paragraph_whole_and_then_a_line_of_each():
    paragraphs = [[(text, "")] for text in ("one two three", "four five six", "seven", "eight")]
    lines = [plain(line).rstrip() for line in abridge(paragraphs, 10, 4)]
    assert lines == ["one two", "three", "four five…", "seven"]
