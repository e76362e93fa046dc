"""Time and memory of `hmtop check` on a real event log whose tasks are repeated up to a size."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import zstandard

from tests.inputs.services import history_server, s3_environment, s3_server

_SEED = Path(__file__).parents[2] / "engines" / "spark" / "fixtures" / "cache-4.zstd"
_APP = "app-20261229053437-0000"
_PEER = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"
_DOWNLOAD = "import sys, urllib.request as u\nr = u.urlopen(sys.argv[1])\nwhile r.read(1 << 20): pass"
_UPLOAD = "import s3fs, sys; s = s3fs.S3FileSystem(); s.mkdir('logs'); s.put(sys.argv[1], 'logs/app')"
_GET = "import s3fs\nf = s3fs.S3FileSystem().open('logs/app')\nwhile f.read(1 << 20): pass"
_CHECK = ("-m", "hmtop", "check", "--json")


def measure(mib):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _APP)
        for size in (mib // 10, mib):
            _write(path, size)
            local, memory = _timed(*_CHECK, path)
            peer, _ = _timed("-c", _PEER, path)
            print(f"{size} MiB: check {local:.2f} s and {memory} MiB, {local / peer:.2f} of json.loads")
            with history_server(folder, 1) as url:
                bare, _ = _timed("-c", _DOWNLOAD, f"{url}/api/v1/applications/{_APP}/logs")
                _compare("a history server", _timed(*_CHECK, url, "--job", _APP), local, bare)
            if size < mib:  # the S3 server copies the whole object for each request
                with s3_server() as url:
                    os.environ.update(s3_environment(url))
                    subprocess.run([sys.executable, "-c", _UPLOAD, path], check=True)
                    _compare("S3", _timed(*_CHECK, "s3://logs/app"), local, _timed("-c", _GET)[0])


def _write(path, mib):
    with zstandard.open(_SEED) as packed:
        lines = packed.read().splitlines(keepends=True)
    # In a large log nearly all lines are tasks', and they are the dearest to read.
    tasks = b"".join(line for line in lines if b"SparkListenerTask" in line[:50])
    with path.open("wb") as log:
        log.writelines(lines[:-1])
        while log.tell() < mib << 20:
            log.write(tasks)
        log.write(lines[-1])


def _compare(name, own, local, bare):
    print(
        f"  from {name}: {own[0]:.2f} s and {own[1]} MiB, {own[0] / (local + bare):.2f} of the local read"
        f" plus the bare download ({bare:.2f} s)"
    )


def _timed(*arguments):
    """The best of three."""
    runs = []
    for _ in range(3):
        began = time.monotonic()
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        runs.append((time.monotonic() - began, usage.ru_maxrss >> 10))
    return min(runs)
