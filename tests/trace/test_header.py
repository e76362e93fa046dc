import re
from pathlib import Path

from msgspec import inspect

from hmtop.events import Event
from hmtop.trace.reader import TraceReader

MANUAL = (Path(__file__).parents[2] / "docs" / "trace-format.md").read_text()


def names(kind):
    """Every tag, field and fixed value that a trace can hold."""
    match kind:
        case inspect.StructType():
            inner = (name for field in kind.fields for name in (field.name, *names(field.type)))
            return {kind.tag or "event", *inner}
        case inspect.UnionType():
            return set().union(*map(names, kind.types))
        case inspect.VarTupleType():
            return names(kind.item_type)
        case inspect.LiteralType():
            return set(kind.values)
    return set()


def test_the_manual_lists_every_record_and_field():
    assert names(inspect.type_info(Event)) - set(re.findall(r"`([\w-]+)`", MANUAL)) == set()


def test_the_manuals_example_is_a_trace(tmp_path):
    (tmp_path / "t").write_text(re.search(r"(?s)```json\n(.*?)```", MANUAL)[1])
    reader = TraceReader(tmp_path / "t")
    assert (sum(map(len, reader.batches())), reader.damaged) == (3, 0)
