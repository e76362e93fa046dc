"""`hmtop explain` on a gigabyte of `yarn logs`, beside reading the same file's lines in Python."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
_JOB = "1700000000000_0001"
_READ_LINES = "import sys\nfor line in open(sys.argv[1], errors='replace'): pass"
_ENTRIES = (
    "[fetcher#3] org.apache.hadoop.mapreduce.task.reduce.Fetcher: fetcher#3 about to shuffle output of map"
    f" attempt_{_JOB}_m_{{0:06}}_0 decomp: 4{{0}} len: 5{{0}} to MEMORY",
    "[fetcher#3] org.apache.hadoop.mapreduce.task.reduce.MergeManagerImpl: closeInMemoryFile -> map-output of"
    " size: 4{0}, inMemoryMapOutputs.size() -> {0}, commitMemory -> 9{0}, usedMemory ->99{0}",
    "[main] org.apache.hadoop.mapred.Merger: Merging {0} sorted segments",
)
_DEATH = """2024-01-01 10:00:09,001 ERROR [main] org.apache.hadoop.mapred.YarnChild: Error running child : \
java.lang.OutOfMemoryError: Java heap space
\tat java.base/java.util.ArrayList.add(ArrayList.java:467)
\tat com.example.Sessions.reduce(Sessions.java:88)
\tat org.apache.hadoop.mapreduce.Reducer.run(Reducer.java:171)
"""
_SYSLOG = "".join(
    f"2024-01-01 10:00:01,{n % 1000:03} INFO {_ENTRIES[n % 3].format(n)}\n" for n in range(1500)
)


def write(path, nbytes):
    """Every tenth reducer dies. Returns how many did."""
    number = 0
    with path.open("w") as file:
        while file.tell() < nbytes:
            number += 1
            heading = (
                f"Container: container_{_JOB}_01_{number + 1:06} on node{number % 40}_8041\n{'=' * 70}\n"
            )
            child = (
                f"org.apache.hadoop.mapred.YarnChild 192.0.2.1 4000 attempt_{_JOB}_r_{number:06}_0 {number}"
            )
            launch = (
                f'exec /bin/bash -c "$JAVA_HOME/bin/java -Xmx820m -XX:+HeapDumpOnOutOfMemoryError {child}"\n'
            )
            file.write(f"{heading}LogType:launch_container.sh\nLogContents:\n{launch}")
            file.write(f"{heading}LogType:syslog\nLogContents:\n{_SYSLOG}{'' if number % 10 else _DEATH}")
    return number // 10


def _timed(*arguments):
    """Seconds, peak RSS in MiB, and what it printed."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)
    printed = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - began, usage.ru_maxrss / 1024, printed


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "yarn.log")
        for nbytes in (10**8, 10**9):
            deaths = write(path, nbytes)
            pairs = [
                (_timed("-c", _READ_LINES, path), _timed("-m", "hmtop", "explain", "--json", path))
                for _ in range(ROUNDS)
            ]
            lines, explain = (sorted(runs)[ROUNDS // 2] for runs in zip(*pairs, strict=True))
            (failure,) = json.loads(explain[2])["failures"]
            assert (failure["role"], failure["failure"], failure["count"]) == ("reduce", "heap", deaths)
            print(
                f"{nbytes / 1e9:g} GB, {deaths} deaths: lines {lines[0]:.2f} s, explain {explain[0]:.2f} s"
                f" ({explain[0] / lines[0]:.2f} times), {explain[1]:.0f} MiB resident"
            )


if __name__ == "__main__":
    main()
