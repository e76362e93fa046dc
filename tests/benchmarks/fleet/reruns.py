"""Each job's nights under each policy, and what they cost."""

import shutil

from tests.benchmarks.fleet.jobs import NIGHTS
from tests.benchmarks.fleet.policies import POLICIES, guessed

_TRIES = 8


def campaign(cluster, job, policy):
    """The outcomes of each night's tries. A run that dies is tried again, at the policy's next size."""
    logs, runs, nights = cluster.folder / policy / job.name, [], []
    shutil.rmtree(logs, ignore_errors=True)
    for night in range(NIGHTS):
        nights.append([])
        while len(nights[-1]) < _TRIES and all(each.died for each in nights[-1]):
            settings = (POLICIES[policy] if runs else guessed)(job, runs, logs)
            runs.append(run := cluster.run(job, night, settings))
            shutil.copytree(run[1] / "events", logs, dirs_exist_ok=True)
            nights[-1].append(run[0])
    return nights
