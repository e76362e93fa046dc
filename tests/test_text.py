from rich.cells import cell_len

from hmtop.text import table


def test_wide_characters_line_up():
    lines = table(("JOB", "SIZE"), [("单词计数", "1M"), ("sort", "20M")], right=("SIZE",)).splitlines()
    assert len({cell_len(line) for line in lines}) == 1
