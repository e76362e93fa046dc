"""Each job's nights under each policy, and what they cost.

The jobs run on Spark 3.5.9 with the plugin: steady, growing, spiky, cached and Python ones. The guess is
doubled after a death.

The growing ones start at 1 or 1.5 GiB, and the rest at 4 or 8 GiB, far more than they hold. Each run has one
standalone executor, with C1 and a class archive, killed if it passes its heap plus Spark's default overhead.
GB-hours are that container times the executor's CPU time, deaths and retries included. The drivers are left
out.

KRR's rule runs steady jobs in 512 MiB, where hmtop keeps its margins.
"""

import json
import shutil
import subprocess
import tempfile

from tests.benchmarks.corpus.advice import HMTOP
from tests.benchmarks.fleet.jobs import NIGHTS
from tests.benchmarks.fleet.nights import container_of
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


def score(cluster, jobs, policies):
    """Prints each job's sizes and costs, and then the targets. Returns whether all were met."""
    results = {(job, policy): campaign(cluster, job, policy) for job in jobs for policy in policies}
    for (job, policy), nights in results.items():
        sizes = " ".join("/".join(f"{each.heap}{'†' * each.died}" for each in night) for night in nights)
        print(f"{job.name:<13} {policy:<10} {sizes}")
    totals = {}
    for policy in policies:
        runs = [each for job in jobs for night in results[job, policy] for each in night]
        # On a busy machine only CPU time says how long a run would have taken alone.
        hours = sum(container_of(each.heap) / 1024 * each.cpu for each in runs) / 3600
        totals[policy] = hours, sum(each.cpu for each in runs)
        print(
            f"{policy:<10} {hours:.3f} GB-hours, {hours / totals['guessed'][0]:.0%} of the guesses;"
            f" CPU {totals[policy][1] / totals['guessed'][1]:.0%}; {sum(each.died for each in runs)} deaths"
        )
    caused = [
        (job.name, night)
        for job in jobs
        for night, tries in enumerate(results[job, "hmtop"])
        if any(each.died for each in tries) and not results[job, "guessed"][night][0].died
    ]
    (hours, cpu), (guessed_hours, guessed_cpu) = totals["hmtop"], totals["guessed"]
    targets = {
        "60% fewer GB-hours than the guesses": hours <= 0.4 * guessed_hours,
        **{f"fewer than {rule}": hours < totals[rule][0] for rule in policies[1:-1]},
        f"no death caused by the advice {caused}": not caused,
        "at most 10% more CPU time": cpu <= 1.1 * guessed_cpu,
        "each growing job is at risk before it dies, and no other": all(
            [_forecast_holds(cluster, job) for job in jobs]  # noqa: C419
        ),
    }
    for target, met in targets.items():
        print("met   " if met else "MISSED", target)
    return all(targets.values())


def _forecast_holds(cluster, job):
    """Left at its size, with its state after each night until it dies."""
    states, died = [], False
    with tempfile.TemporaryDirectory() as logs:
        for night in range(NIGHTS):
            outcome, folder = cluster.run(job, night, guessed(job, [], logs))
            if died := outcome.died:
                break
            shutil.copytree(folder / "events", logs, dirs_exist_ok=True)
            printed = subprocess.run([*HMTOP, "fleet", logs, "--json"], stdout=subprocess.PIPE).stdout
            (found,) = json.loads(printed)["jobs"]
            span = (each := found["forecast"]) and f" in {each['runs']} ({each['low']}-{each['high']})"
            states.append(found["state"] + (span or ""))
    print(f"{job.name:<13} {', '.join(states)}{', died' * died}")
    risks = [state.startswith("at-risk") for state in states]
    return died and risks[-1] if job.kind == "growing" else not any(risks)
