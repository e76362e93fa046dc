"""Lines that are well formed but make no sense must not crash anything that reads a trace."""

import typing

import msgspec
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec import inspect

from hmtop.engines.advisor import advise_run
from hmtop.events import Event
from hmtop.events.jvm import Sample
from hmtop.metrics.exporter import families, task_readings
from hmtop.monitor.monitor import Monitor
from hmtop.report.data import to_csv, to_json
from hmtop.report.outline import by_job
from hmtop.report.plain import to_text
from hmtop.report.webpage import to_html
from tests.recorded import START, recorded

LEAK = [event for event in recorded() if "/6395/" in event.jvm]
SHORT = [event for index, event in enumerate(LEAK) if not isinstance(event, Sample) or index % 12 == 0]
KEYS = [
    "bytes", "mb", "count", "index", "limit", "single", "segments", "in_memory", "used", "MAP_OUTPUT_RECORDS",
    "MAP_OUTPUT_BYTES", "maps",
    "mapreduce.task.io.sort.mb", "mapreduce.map.memory.mb", "mapreduce.job.reduces",
]  # fmt: skip
TEXTS = [
    "", "0", "-1", "NaN", "9" * 30, "-Xmx0", "-XX:NewRatio=0", "\x1b[2J", "attempt_1_2_r_3_4", "physical",
]  # fmt: skip


def extremes(kind):
    """The values at the edges of what the decoder lets through."""
    match kind:
        case inspect.IntType():
            least = -(10**400) if kind.ge is None else kind.ge
            return st.sampled_from([least, max(least, 0), 1, 2**30, kind.le or 10**400])
        case inspect.FloatType():
            edges = [-1e308 if kind.ge is None else kind.ge, 5e-324, 1.0, START + 50, kind.le or 1e308]
            return st.sampled_from([edge for edge in edges if edge <= edges[-1]])
        case inspect.StrType():
            return st.sampled_from(TEXTS)
        case inspect.BoolType():
            return st.booleans()
        case inspect.NoneType():
            return st.none()
        case inspect.LiteralType():
            return st.sampled_from(kind.values)
        case inspect.UnionType():
            return st.one_of([extremes(member) for member in kind.types])
        case inspect.DictType():
            return st.dictionaries(st.sampled_from(KEYS), extremes(kind.value_type), max_size=5)
        case inspect.VarTupleType() | inspect.ListType():
            return st.lists(extremes(kind.item_type), max_size=3).map(tuple)
        case inspect.TupleType():
            return st.tuples(*map(extremes, kind.item_types))
    fields = {field.name: extremes(field.type) for field in kind.fields}
    return st.builds(kind.cls, **fields | ({"jvm": st.just(LEAK[0].jvm)} if "jvm" in fields else {}))


ABSURD = st.one_of([extremes(inspect.type_info(kind)) for kind in typing.get_args(Event)])


@settings(phases=[Phase.generate])  # shrinking would take minutes
@given(
    st.lists(st.tuples(st.integers(0, len(SHORT)), ABSURD), min_size=1, max_size=4),
    st.integers(0, len(SHORT)),
)
def test_reports_and_metrics_survive(insertions, length):
    events = SHORT[:length]
    for place, event in insertions:
        events.insert(place, msgspec.json.decode(msgspec.json.encode(event), type=Event))
    show_everywhere(events)


def show_everywhere(events):
    monitor = Monitor()
    monitor.feed_all(events)
    tasks = monitor.summaries()
    advice = [advise_run(job, monitor.assumptions) for job in by_job(tasks)]
    assert (
        len(msgspec.json.decode(to_json(tasks, [], advice, []))["tasks"])
        == len(tasks)
        == to_csv(tasks, ()).count("\n") - 1
    )
    assert "\x1b" not in "".join(to_text(tasks, advice, 80))
    page = to_html(
        tasks, advice, lambda t: monitor.series(t.view.key, t.view.first_seen, t.view.last_seen, 40), "", []
    )
    assert len(page) < 100_000 * (len(tasks) + 1)
    for at in (monitor.first, START + 50, None):
        families([reading for task in monitor.snapshot(at).tasks for reading in task_readings(monitor, task)])
