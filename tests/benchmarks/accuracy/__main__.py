"""Records real Hadoop runs, then scores the model on them. Runs that are already recorded are kept."""

import sys
from functools import partial
from pathlib import Path

import click

from hmtop import paths
from hmtop.demo.cluster import running_cluster
from hmtop.engines.mapreduce.saved.jhist import read_history
from tests.benchmarks.accuracy import plan, reruns, scoring
from tests.benchmarks.accuracy.recording import hmtop, record

STEPS = ("record", "score", "rerun", "time", "advice")


def recordings(step, runs):
    """The work of one step. Each piece takes the cluster."""
    if step == "record":
        for name, job in plan.trials().items():
            yield partial(record, job=job, folder=runs / "trials" / name, traced=True)
        for name, job in plan.scored().items():
            yield partial(record, job=job, folder=runs / "scored" / name)
    elif step == "rerun":
        yield from (partial(reruns.rerun_failing, job=job, runs=runs) for job in plan.FAILING)
        yield from (partial(reruns.record_oversized, job=job, runs=runs) for job in plan.OVERSIZED)
    elif step == "time":
        yield from (partial(reruns.time_oversized, job=job, runs=runs) for job in plan.OVERSIZED)


def score(runs, pattern, verbose):
    profiles = {name: _fit(runs / "trials" / name) for name in plan.trials()}
    scores = [
        score
        for console in sorted(runs.glob(f"scored/{pattern}/console"))
        for score in scoring.score_run(console.parent, profiles[console.parent.name.partition(".")[0]])
    ]
    if verbose:
        print(scoring.details(scores), end="\n\n")
    return scoring.summary(scores)


def _fit(trial):
    job_id = read_history(trial / "job.jhist").job_id
    hmtop("fit", trial / "trace.jsonl.gz", "--job", job_id, "-o", trial / "profile.json")
    return trial / "profile.json"


@click.command()
@click.argument("steps", nargs=-1, type=click.Choice(STEPS))
@click.option("--runs", type=Path, default=paths.cache() / "accuracy", help="Where the runs are kept.")
@click.option("--only", default="*", help="Score only runs that match: JOB.CONFIGURATION.COLLECTOR.")
@click.option("--verbose", is_flag=True, help="List every case.")
def main(steps, runs, only, verbose):
    """With no STEPS, does them all. Needs JDK 11 or later. Exits 1 if a target is missed."""
    steps = steps or STEPS
    if work := [run for step in STEPS if step in steps for run in recordings(step, runs)]:
        with running_cluster() as cluster:
            for run in work:
                run(cluster)
    results = [score(runs, only, verbose)] if "score" in steps else []
    results += [reruns.summary(runs)] if "advice" in steps else []
    print("\n\n".join(text for text, _ in results))
    sys.exit(not all(met for _, met in results))


if __name__ == "__main__":
    main()
