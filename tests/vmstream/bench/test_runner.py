"""Real runs, each in its child process."""

import resource
import signal

import pytest
from msgspec.structs import replace

from hmtop.events.bench import BenchSample
from hmtop.text import GIB, MIB, TIB
from hmtop.vmstream.bench.plans import MODELS, sort_plan, stream_plan
from hmtop.vmstream.bench.results import fold
from hmtop.vmstream.bench.runner import Runner
from tests.vmstream.bench.children import bench_children

ENDLESS = stream_plan("stream", 16 * TIB, peers=[])
INTERPRETER = 3 * MIB
"""What Python may touch for the first time during a trial. Where huge pages are always on, it may be one."""


@pytest.mark.parametrize(("model", "size"), list(zip(MODELS, [8 * GIB, 2 * GIB, 2 * GIB], strict=True)))
@pytest.mark.slow
def test_gigabytes_go_through_a_pool_of_16_mib_in_the_memory_of_formula_1(model, size):
    run = fold(Runner(replace(stream_plan("stream", size, peers=[]), contenders=(model,))).events())
    [entry] = run.finished
    assert entry.verified
    assert entry.predicted_peak == 16 * MIB + 16 * MIB // resource.getpagesize() * 8
    assert entry.peak + entry.median.page_tables == pytest.approx(entry.predicted_peak, abs=INTERPRETER)
    last = entry.samples[-1]
    assert (last.written, last.read, last.library_committed) == (size, size, 16 * MIB)
    assert size <= last.library_reserved <= last.virtual + INTERPRETER


@pytest.mark.slow
def test_each_contender_s_peak_is_its_own():
    size = 64 * MIB
    run = fold(Runner(replace(sort_plan(size), contenders=("classic", "hmtop-2", "numpy"))).events())
    classic, ours, numpy = run.finished
    assert classic.peak == pytest.approx(2 * size, rel=0.05)
    assert numpy.peak == pytest.approx(size, rel=0.05)
    assert size < ours.peak <= ours.predicted_peak + INTERPRETER


def interrupted(action):
    """Does `action` at the first sample."""
    runner, events = Runner(ENDLESS), []
    for event in runner.events():
        if isinstance(event, BenchSample) and not isinstance(events[-1], BenchSample):
            action(runner)
        events.append(event)
    assert not bench_children()
    return fold(events).end


def test_cancelling_ends_the_child():
    assert interrupted(Runner.cancel).outcome == "cancelled"


def test_a_run_that_is_cancelled_before_it_starts_still_has_an_end():
    runner = Runner(ENDLESS)
    runner.cancel()
    assert fold(runner.events()).end.outcome == "cancelled"


@pytest.mark.parametrize(
    ("number", "words"),
    [(signal.SIGSEGV, "crashed (Segmentation fault)"), (signal.SIGKILL, "want of memory")],
)
def test_a_child_that_dies_is_a_message(number, words):
    end = interrupted(lambda _: bench_children()[0].send_signal(number))
    assert end.outcome == "failed"
    assert words in end.cause
