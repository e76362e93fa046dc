"""`check` and `replay` on a million samples: python -m tests.benchmarks.traces [--samples N] [SHAPE...]

The traces are generated from one real recording. `long` is 20 healthy maps that go round the same samples
for hours. `short` is the recorded job run over and over: thousands of tasks, a third of which die of a leak.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from msgspec.structs import replace

from hmtop.events.jvm import Attempt, Sample
from hmtop.text import table
from tests.commands import HMTOP, on_terminal
from tests.recorded import HEALTHY, copy_of, recorded, saved

LONG_TASKS = 20
BARE_PASS = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"


def short_tasks(samples):
    each = sum(isinstance(event, Sample) for event in recorded())
    for number in range(-(-samples // each)):
        yield from copy_of(recorded(), number, later=110.0 * number)


def long_tasks(samples):
    jvm = next(event.jvm for event in recorded() if isinstance(event, Attempt) and event.attempt == HEALTHY)
    events = [event for event in recorded() if event.jvm == jvm]
    flush = next(index for index, event in enumerate(events) if getattr(event, "code", "") == "flush")
    lap = [event for event in events[:flush] if isinstance(event, Sample)][-40:]
    for number in range(LONG_TASKS):
        yield from copy_of(events[:flush], number, job=1)
    for sample in islice(_laps(lap), samples // LONG_TASKS):
        for number in range(LONG_TASKS):
            yield replace(sample, jvm=f"{jvm}{number}")


def _laps(lap):
    """Time and the collector's totals keep rising."""
    seconds = lap[-1].t - lap[0].t + 0.5
    collections, pauses = lap[-1].young_count - lap[0].young_count + 1, lap[-1].young_time - lap[0].young_time
    for turn in count(1):
        for sample in lap:
            yield replace(
                sample,
                t=round(sample.t + turn * seconds, 3),
                uptime=round(sample.uptime + turn * seconds, 3),
                young_count=sample.young_count + turn * collections,
                young_time=round(sample.young_time + turn * pauses, 4),
            )


def cost(command):
    """CPU seconds, and the peak RSS in MB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def replay(path):
    """Seconds to the first task on a real terminal and to the end of loading, each seek, and peak RSS."""
    began = time.monotonic()
    with on_terminal("replay", path, own_session=False) as terminal:
        terminal.expect(r"m_00000\d_0")
        first = time.monotonic() - began
        loaded = terminal.settle(quiet=1.5) - began
        seeks = [terminal.time_key(key) for key in random.Random(1).choices(",,,,.", k=15)]
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
        terminal.quit()
    return first, loaded, seeks, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure(shape, samples, folder):
    path = saved(folder / f"{shape.__name__}{samples}.jsonl", shape(samples))
    rounds = [
        (cost([sys.executable, "-c", BARE_PASS, path]), cost([*HMTOP, "check", path])) for _ in range(3)
    ]
    (bare, _), (check, memory) = map(statistics.median_low, zip(*rounds, strict=True))
    first, loaded, seeks, replay_memory = replay(path)
    path.unlink()
    return {
        "trace": f"{shape.__name__} {samples:,}",
        "json.loads": f"{bare:.2f} s",
        "check": f"{check:.2f} s",
        "ratio": f"{check / bare:.2f}",
        "check's RSS": f"{memory:.0f} MB",
        "first screen": f"{first:.2f} s",
        "loaded": f"{loaded:.1f} s",
        "seek: median, worst": f"{statistics.median(seeks) * 1000:.0f}, {max(seeks) * 1000:.0f} ms",
        "replay's RSS": f"{replay_memory:.0f} MB",
    }


def main():
    shapes = {"long": long_tasks, "short": short_tasks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(shapes))
    parser.add_argument("--samples", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(shapes[name], n, Path(folder)) for name in options.shapes for n in options.samples]
    print(table(list(rows[0]), [list(row.values()) for row in rows]))


if __name__ == "__main__":
    main()
