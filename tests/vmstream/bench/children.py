import contextlib

import psutil


def bench_children(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with contextlib.suppress(psutil.Error):
            if "hmtop.vmstream.bench.child" in child.cmdline():
                found.append(child)
    return found
