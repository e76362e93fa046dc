"""`hmtop fleet` on many logs, beside Spark's history server on a sample of the same ones.

The logs are real ones under new names, with their tasks repeated up to sizes that are spread log-normally.
"""

import contextlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import httpx
import psutil
import zstandard

from tests.inputs.services import history_server

_TESTS = Path(__file__).parents[2]
_HEALTHY = ("cache-4", "brief-peak", "pandas-group")
_JOBS, _MEDIAN_KIB, _DAY = 300, 600, 86_400_000


def seeds(reruns):
    """The fixtures, which are plain, and the reruns' first nights, which have the plugin. One in 20 died."""
    packed = [*_TESTS.glob("engines/spark/fixtures/*.zstd"), *_TESTS.glob("diagnosis/cases/*/events.zstd")]
    plain = {path.stem.replace("events", path.parent.name): zstandard.open(path).read() for path in packed}
    healthy = [plain[name] for name in _HEALTHY] * 4
    healthy += [min(job.glob("app-*")).read_bytes() for job in sorted(reruns.glob("guessed/*"))]
    return [*healthy[:19], plain["collect-list"]]


def write(folder, numbers, logs):
    """Returns how many bytes they unpack to."""

    @cache
    def parts(seed, kib):
        lines = logs[seed].splitlines(keepends=True)
        start = 1 + next(at for at, line in enumerate(lines) if b"ApplicationStart" in line[:50])
        at = next(at for at, line in enumerate(lines) if b"SparkListenerTaskEnd" in line[:50])
        task = [line for line in lines[:at] if b"SparkListenerTaskStart" in line[:50]][-1] + lines[at]
        chance, repeats = random.Random(kib), max((kib << 10) - len(logs[seed]), 0) // len(task)
        tasks = (
            re.sub(rb'(?<="Task ID":)\d+', b"%d" % (10**6 + number), task).replace(
                b'"Executor CPU Time":', b'"Executor CPU Time":%d' % chance.randrange(1, 999)
            )
            for number in range(repeats)
        )
        body = b"".join([*lines[start : at + 1], *tasks, *lines[at + 1 :]])
        return b"".join(lines[:start]), zstandard.compress(body), len(body)

    total = 0
    folder.mkdir(exist_ok=True)
    for number in numbers:
        night, job = divmod(number, _JOBS)
        doublings = round(random.Random(job).gauss(0, 1.5) + random.Random(number).uniform(-0.5, 0.5))
        head, body, length = parts(job % len(logs), int(_MEDIAN_KIB * 2.0**doublings))
        app, day = b"app-20260101000000-%05d" % number, date(2026, 1, 1) + timedelta(night)
        name = f"job_{97 + job // 26:c}{97 + job % 26:c}_{day}".encode()
        head = re.sub(rb'(?<="App Name":")[^"]*', name, re.sub(rb'(?<="App ID":")[^"]*', app, head))
        head = re.sub(
            rb'(?<="Timestamp":)\d+', lambda t, n=night: b"%d" % (int(t[0]) - (40 - n) * _DAY), head
        )
        (folder / f"{app.decode()}.zstd").write_bytes(zstandard.compress(head) + body)
        total += len(head) + length
    return total


def timed(folder, cache_folder):
    """Seconds, the peak of all its processes' proportional memory in MiB, and its report."""
    command, peak = [sys.executable, "-m", "hmtop", "fleet", folder, "--json"], 0
    with tempfile.TemporaryFile() as output:
        began = time.monotonic()
        process = psutil.Popen(command, stdout=output, env=os.environ | {"XDG_CACHE_HOME": str(cache_folder)})
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(p.memory_full_info().pss for p in (process, *process.children())))
                process.wait(0.25)
        seconds = time.monotonic() - began
        output.seek(0)
        return seconds, peak >> 20, json.load(output)


def ours(root, number, logs):
    for count in (number // 10, number):
        unpacked = write(folder := root / str(count), range(count), logs)
        (first, memory, report), (second, _, again) = (
            timed(folder, root / f"cache{count}") for _ in range(2)
        )
        assert (report["logs"], again["cached"], again["jobs"]) == (count, count, report["jobs"])
        print(
            f"{count:,} logs of {len(report['jobs'])} jobs, {unpacked / 2**30:.1f} GiB unpacked:"
            f" {first:.1f} s and {memory} MiB, {1000 * first / count:.2f} ms a log."
            f" Again: {second:.2f} s, {second / first:.1%}",
            flush=True,
        )
    return first


def peer(root, number, logs):
    """Seconds for one log of each job, once a hundred others have warmed it up. It loads one on each core."""
    write(folder := root / "sample", range(_JOBS + _JOBS // 3), logs)
    apps = sorted(path.stem for path in folder.iterdir())
    with history_server(folder, len(apps), ["-Xmx8g"]) as url, httpx.Client(timeout=600) as client:

        def load(app):
            client.get(f"{url}/api/v1/applications/{app}/allexecutors").raise_for_status()

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(load, apps[_JOBS:]))
            began = time.monotonic()
            list(pool.map(load, apps[:_JOBS]))
    each = (time.monotonic() - began) / _JOBS
    print(f"The history server: {1000 * each:.0f} ms a log, or {each * number:,.0f} s for {number:,}")
    return each * number
