"""Advice as a user gets it, from hmtop's command line."""

import hashlib
import json
import shlex
import subprocess
import sys

HMTOP = sys.executable, "-m", "hmtop"


def values(*source):
    """The changes that have a value. One that has only a direction cannot be applied."""
    changes = json.loads(_advise(*source, "--json"))["changes"]
    return {change["key"]: change["value"] for change in changes if change["value"] is not None}


def flags(*source):
    """The words that a shell makes of the printed flags."""
    return shlex.split(_advise(*source, "--flags"))


def name_of(advice):
    """For a rerun's folder, so that a run in the cache never stands for other advice."""
    return hashlib.sha256(json.dumps(advice, sort_keys=True).encode()).hexdigest()[:8]


def _advise(*arguments):
    done = subprocess.run([*HMTOP, "advise", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise RuntimeError(f"{shlex.join(done.args)} exited with {done.returncode}: {done.stderr}")
    return done.stdout
