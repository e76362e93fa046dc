import re
from pathlib import Path

import pytest

from hmtop import api


def test_the_example_in_the_docs_prints_what_it_says(capsys):
    (code,) = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/hadoop.md").read_text(), re.S
    )
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)


@pytest.mark.parametrize(
    "arguments",
    [
        {"hadoop": 4},
        {"gc": "G1GC"},
        {"dataflow": api.Dataflow(maps=-1)},
        {"conf": "gone.xml"},
        {"counters": ""},
    ],
)
def test_bad_input_raises_the_one_error(arguments):
    with pytest.raises(api.HmtopError):
        api.predict(**arguments)
