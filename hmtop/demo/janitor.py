"""Cleans up after a cluster, however its owner ends.

The janitor is a process that waits for its standard input to close, which even `kill -9` of the owner does.
YARN starts each container in a session of its own, so the cluster's processes are known by a variable that
they inherit and that names their cluster's folder.
"""

import contextlib
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

MARK = "HMTOP_DEMO_CLUSTER"


def start(folder: Path) -> subprocess.Popen[bytes]:
    # In a new session, so that the terminal's Ctrl-C and hang-up do not reach it.
    return subprocess.Popen(
        [sys.executable, "-P", __file__, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )


def members(folder: Path) -> list[psutil.Process]:
    """The running processes of the cluster in `folder`."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(MARK) == str(folder):
                found.append(process)
    return found


def sweep(folder: Path) -> None:
    # Until none is left: the NodeManager may be starting a container as it dies.
    while processes := members(folder):
        for process in processes:
            with contextlib.suppress(psutil.Error, OSError):
                counters = Path(f"/tmp/hsperfdata_{process.username()}/{process.pid}")
                process.kill()
                counters.unlink(missing_ok=True)  # a killed JVM leaves it behind
        time.sleep(0.1)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    sweep(Path(sys.argv[1]))
