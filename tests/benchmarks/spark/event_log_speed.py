"""Time and memory of `hmtop check` on a real event log whose jobs are repeated up to a size."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import zstandard

_SEED = Path(__file__).parents[2] / "engines" / "spark" / "fixtures" / "cache-4.zstd"
_PEER = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def measure(mib):
    with zstandard.open(_SEED) as packed:
        lines = packed.read().splitlines(keepends=True)
    first = next(place for place, line in enumerate(lines) if b"SparkListenerJobStart" in line[:50])
    # In a large log nearly all lines are tasks', and they are the dearest to read.
    tasks = b"".join(line for line in lines[first:] if b"SparkListenerTask" in line[:50])
    with tempfile.TemporaryDirectory() as folder:
        for size in (mib // 8, mib):
            path = Path(folder, "app-1-0")
            with path.open("wb") as log:
                log.writelines(lines[:-1])
                while log.tell() < size << 20:
                    log.write(tasks)
                log.write(lines[-1])
            own, memory = _timed("-m", "hmtop", "check", "--json", path)
            peer, _ = _timed("-c", _PEER, path)
            print(
                f"{size} MiB: check {own:.1f} s and {memory} MiB, json.loads {peer:.1f} s, ratio"
                f" {own / peer:.2f}"
            )


def _timed(*arguments):
    began = time.monotonic()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - began, usage.ru_maxrss >> 10
