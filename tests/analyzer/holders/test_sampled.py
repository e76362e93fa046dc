import pytest

from hmtop.analyzer.holders.sampled import holders_of
from hmtop.formats.old_objects import OldObject, Reference

STACK = (("java.lang.String", "split", 1), ("job.Row", "<init>", 5), ("job.Clicks", "map", 21))
TO_ELEMENT = [("java.util.ArrayList", "elementData"), ("java.lang.Object[]", "")]


def samples(steps, shared, number=10):
    """The targets of the first `shared` steps are the same objects in every sample."""
    targets = [owner for owner, _ in steps[1:]] + ["byte[]"]
    for sample in range(number):
        way = tuple(
            Reference(*step, False, targets[at], at if at < shared else 100 * sample + at)
            for at, step in enumerate(steps)
        )
        yield OldObject("byte[]", 8, "main", STACK, True, steps[0][0], way)


@pytest.mark.parametrize(
    ("steps", "shared", "field"),
    [
        ([("job.Clicks", "rows"), *TO_ELEMENT, ("job.Row", "data")], 2, "job.Clicks.rows"),
        ([("job.Clicks", "index"), ("job.Index", "rows"), *TO_ELEMENT], 3, "job.Index.rows"),
        ([("job.Clicks", "text"), ("org.apache.hadoop.io.Text", "bytes")], 2, "job.Clicks.text"),
        (
            [("job.Clicks", "bag"), ("org.apache.pig.data.DataBag", "mContents"), *TO_ELEMENT],
            3,
            "job.Clicks.bag",
        ),
        (
            [("job.Clicks", "lru"), ("job.Lru", "table"), ("java.util.HashMap$Node[]", "")],
            2,
            "job.Clicks.lru",
        ),
        ([*TO_ELEMENT, ("job.Row", "data")], 1, "job.Clicks.map (local variable)"),
    ],
)
def test_the_holder_is_the_last_field_before_the_way_fans_out(steps, shared, field):
    [holder] = holders_of(list(samples(steps, shared)))
    assert (holder.field, holder.share, holder.allocated_at) == (field, 1, "job.Clicks.map(Clicks.java:21)")
