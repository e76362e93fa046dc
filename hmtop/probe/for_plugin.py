"""The probe as the plugin runs it. PythonProbe.java is at the other end of its input and output.

Each line begins with a word and two numbers. `memory HIGHEST NOW` is answered with PIDs to consider, and
`read PID ADDRESS LENGTH` with bytes in hexadecimal. `growth HIGHEST NOW JSON` has no answer.
"""

import json
import os
import sys
import time

from .family import WorkerGroup

_ASKING_PERIOD = 0.25


def _ask(line: str) -> str:
    """Ends this process once the JVM is gone."""
    os.write(1, f"{line}\n".encode())
    return sys.stdin.readline() or sys.exit()


def _lend(pid: int, address: int, length: int) -> bytes:
    return bytes.fromhex(_ask(f"read {pid} {address} {length}").strip())


def main(jvm: int) -> None:
    family, told, asked, highest = WorkerGroup(jvm, _lend), "{}", 0.0, 0
    while True:
        family.poll()
        highest, largest = max(highest, family.total), json.dumps(family.largest, separators=(",", ":"))
        if largest != told:
            told = largest
            os.write(1, f"growth {highest} {family.total} {largest}\n".encode())
        if time.monotonic() - asked >= _ASKING_PERIOD:
            family.consider(map(int, _ask(f"memory {highest} {family.total}").split()))
            asked, highest = time.monotonic(), 0
        time.sleep(family.period)
