import pytest

from hmtop.events.jvm import Attempt, Geometry, Jvm, LogFact, Sample
from hmtop.feeds.feed import Status
from hmtop.feeds.monitored import MonitorFeed
from hmtop.model.assumptions import Assumptions
from hmtop.text import MIB
from tests.ui.fixed import END, HEALTHY, START, FixedFeed
from tests.ui.harness import screen


class OneMapper(MonitorFeed):
    """The real monitor and model, over a mapper with a 100M buffer in a 384M heap."""

    def __init__(self):
        super().__init__(Assumptions())
        flags = ("-XX:+UseParallelGC", "-Xmx384m")
        heap = Geometry("parallel", 384 * MIB, 384 * MIB, 128 * MIB, 256 * MIB)
        settings = {"mapreduce.task.io.sort.mb": "100", "mapreduce.map.java.opts": " ".join(flags)}
        self.monitor.feed_all(
            [
                Jvm(
                    START,
                    "j",
                    "node17",
                    4000,
                    START,
                    "task",
                    java="17",
                    hadoop="3.5.0",
                    heap=heap,
                    flags=flags,
                ),
                Attempt(START, "j", "attempt_1_0001_m_000000_0", "map", "wordcount", settings),
                LogFact(START, "j", "buffer_ready", {"soft_limit": 80 * MIB}),
                *(
                    Sample(
                        START + second,
                        "j",
                        second,
                        "perf",
                        second % 6 * 16 * MIB,
                        0,
                        112 * MIB,
                        young_count=second // 6,
                    )
                    for second in range(61)
                ),
            ]
        )

    def status(self):
        return Status("live", "node17", first=START, last=END)


async def try_value(shown, key, text):
    await shown.press(key)
    await shown.type(text)
    await shown.press("enter")


async def test_shows_the_objects_and_where_each_input_came_from():
    async with screen(OneMapper()) as shown:
        await shown.press("3")
        assert "113M" in shown.line("map+spill (now)")
        assert "100M" in shown.line("kvbuffer")
        assert "job.xml" in shown.line("io.sort.mb")
        assert "assumed" in shown.line("spill.percent")
        assert "jvm" in shown.line("-Xmx   ")


async def test_a_what_if_moves_the_charts_line_until_it_is_reset():
    async with screen(OneMapper()) as shown:
        await shown.press("3")
        assert "113M" in shown.line("╌╌ resident")
        await try_value(shown, "e", "io.sort.mb=200")
        assert "213M" in shown.line("╌╌ resident")
        assert "what-if" in shown.line("io.sort.mb")
        assert "113M" in shown.line(" was ")
        await shown.press("x")
        assert "113M" in shown.line("╌╌ resident")


async def test_a_smaller_heap_warns_that_the_buffer_will_not_fit():
    async with screen(OneMapper(), size=(140, 40)) as shown:
        await shown.press("3")
        await shown.click("-Xmx   ")
        await try_value(shown, "enter", "128m")
        assert "128M" in shown.line("-Xmx   ")
        assert "The sort buffer is one array of 100M" in shown.text


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        ("io.sort.mb=4096", "at most 2047"),
        ("io.srot.mb=1", "Try io.sort.mb"),
        ("[b]200", "not KEY=VALUE"),
    ],
)
async def test_a_bad_value_keeps_the_prompt_open_with_the_reason(typed, reply):
    async with screen(OneMapper()) as shown:
        await shown.press("3")
        await try_value(shown, "e", typed)
        assert reply in shown.words


async def test_says_why_a_jvm_has_no_prediction_and_survives_a_tiny_terminal():
    async with screen(FixedFeed(HEALTHY)) as shown:
        await shown.press("3", "enter", "e")
        assert "No prediction" in shown.text
    async with screen(OneMapper(), size=(20, 5)) as shown:
        await shown.press("3", "b", "down", "v")
        await shown.resize(80, 24)
        assert "Old" in shown.text
