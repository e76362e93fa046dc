"""python -m tests.benchmarks.holders.score [--keep FOLDER] [TASK...]"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.holders.tasks import TASKS


def first_holder(*arguments):
    """With too few samples for hmtop to blame it, a field does not count."""
    command = [sys.executable, "-m", "hmtop", "heap", *map(str, arguments), "--json"]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout or "{}")
    samples = found.get("samples")
    enough = (each for each in found.get("holders", ()) if not samples or round(each["share"] * samples) >= 3)
    return next((holder["field"] for holder in enough), "nothing")


def examine(task, folder, dump):
    """The first holder live, and from a dump."""
    dump.unlink(missing_ok=True)
    with task.start(folder) as pid:
        live = first_holder(pid, "--holders") if task.grows else None
        first_holder(pid, "--dump", dump)
    return {"live": live, "dump": first_holder("--file", dump)}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--keep", type=Path, help="a folder for the dumps")
    options = parser.parse_args()
    marks = {"live": [], "dump": []}
    for task in (task for task in TASKS if task.name in (options.names or [task.name])):
        with tempfile.TemporaryDirectory() as folder:
            found = examine(task, Path(folder), Path(options.keep or folder, f"{task.name}.hprof"))
        for way, field in found.items():
            if field:
                marks[way].append(bool(re.search(f"({task.field})$", field)))
                print(f"{task.name:13} {way}  {'right' if marks[way][-1] else 'WRONG'}  {field}", flush=True)
    for way, results in marks.items():
        print(f"{way}: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    main()
