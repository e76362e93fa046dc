"""Builds and runs the C tests in adapters/vmstream/tests."""

import os
import subprocess

from hmtop import paths

SANITIZERS = ["address,undefined", "thread"]


def run_c_test(name, sanitizer):
    """What it printed. Tests share the objects, which stay in build/ for the next run."""
    folder, build = paths.adapter("vmstream"), f"build/{sanitizer.partition(',')[0]}"
    program = f"{build}/tests/{name}"
    options = [
        f"--jobs={os.cpu_count()}",
        f"BUILD={build}",
        f"SANITIZE={sanitizer}",
        "CFLAGS=-O1 -g1 -Werror",
    ]
    subprocess.run(["make", "--silent", *options, program], cwd=folder, check=True)
    done = subprocess.run([folder / program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
