"""The child process: `python -m hmtop.vmstream.bench.child START FOLDER` writes events to standard output.

START is the run's first event. A worker runs each trial while the main thread takes the samples.
"""

import contextlib
import os
import resource
import sys
import threading
import time
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from pathlib import Path

import msgspec

from hmtop.errors import HmtopError
from hmtop.events.bench import BenchEnd, BenchResult, BenchSample, BenchStart, BenchTrial, SortEvent
from hmtop.vmstream.bench.file_reads import FileTrial
from hmtop.vmstream.bench.native import native
from hmtop.vmstream.bench.plans import predict, title_of
from hmtop.vmstream.bench.readings import Meter
from hmtop.vmstream.bench.rivals import choose_kernels
from hmtop.vmstream.bench.sorts import ArgsortTrial, SortTrial
from hmtop.vmstream.bench.streams import StreamTrial
from hmtop.vmstream.bench.trial import Fields, Trial

_TRIALS: dict[str, type[Trial]] = {"sort": SortTrial, "stream": StreamTrial, "io": FileTrial}
_SHORTEST_INTERVAL = 0.015
_INTERVAL_SHARE = 1 / 40
"""Of the time so far. A chart needs no more, and an hour's trial then has some 400 samples."""


def _emit(event: SortEvent) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
    sys.stdout.buffer.flush()


def _timed(trial: Trial) -> float:
    began = time.perf_counter()
    trial.run()
    return time.perf_counter() - began


def _sample(trial: Trial, meter: Meter, run: str, elapsed: float) -> BenchSample:
    now = meter.read()
    return BenchSample(
        time.time(), run, elapsed, now.committed, now.virtual, now.page_faults, **trial.gauges()
    )


def _measure(trial: Trial, run: str, worker: Executor, kernel: str | None) -> BenchResult:
    meter = Meter()
    with trial.resources:
        trial.prepare()
        meter.zero_faults()
        _emit(_sample(trial, meter, run, 0))
        began, timing, interval = time.perf_counter(), worker.submit(_timed, trial), _SHORTEST_INTERVAL / 4
        while True:
            ended = bool(wait([timing], interval).done)
            _emit(last := _sample(trial, meter, run, time.perf_counter() - began))
            if ended:
                break
            interval = max(_SHORTEST_INTERVAL, last.elapsed * _INTERVAL_SHARE)
        fields: Fields = {"seconds": timing.result(), "page_faults": last.page_faults, **trial.verify()}
    fields |= {"peak": meter.peak, "page_tables": meter.page_tables, "kernel": kernel}
    return BenchResult(time.time(), run, trial.contender, **fields)


def _run(start: BenchStart, folder: Path) -> BenchEnd:
    plan = start.plan
    with ThreadPoolExecutor(1) as worker:
        # The libraries, and the worker's stack and arena, belong to the idle process.
        list(worker.map(native, ("vmstream", "vmbench")))
        kernels = choose_kernels(plan)
        for contender in plan.contenders * plan.rounds:
            _emit(BenchTrial(time.time(), start.run, contender, predict(plan, contender)))
            try:
                trial = (ArgsortTrial if plan.argsort else _TRIALS[plan.benchmark])(plan, contender, folder)
                _emit(_measure(trial, start.run, worker, kernels.get(contender)))
                del trial  # its keys would count as part of the next one's idle process
            except (OSError, MemoryError, HmtopError) as error:
                cause = f"{title_of(contender)} failed: {getattr(error, 'strerror', None) or error}"
                return BenchEnd(time.time(), start.run, "failed", cause)
    return BenchEnd(time.time(), start.run, "done")


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # nothing comes but the end of the pipe, however the parent dies
    os._exit(1)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core would hold gigabytes of generated keys
    with contextlib.suppress(OSError):  # if memory runs out after all, this goes before any task does
        Path("/proc/self/oom_score_adj").write_text("1000")
    _emit(_run(msgspec.json.decode(sys.argv[1], type=BenchStart), Path(sys.argv[2])))


if __name__ == "__main__":
    main()
