"""Scores hmtop on other people's programs. plan.py has the jobs and the rules, and first_score.txt the score
from before any rule had seen them."""

import click
import msgspec

from tests.benchmarks.firstlook.answers import Answer, answers
from tests.benchmarks.firstlook.data import ROOT
from tests.benchmarks.firstlook.kept import keep_recordings
from tests.benchmarks.firstlook.plan import JOBS
from tests.benchmarks.firstlook.running import run_all
from tests.benchmarks.firstlook.scoring import advised, as_planned, report

_ANSWERS = ROOT / "answers.json"
_jobs = click.argument("names", nargs=-1, type=click.Choice(list(JOBS)), metavar="[JOB]...")


@click.group()
def main():
    pass


@main.command()
@_jobs
def record(names):
    """Runs each job as planned. It prints how each ended, and nothing that hmtop says."""
    run_all((JOBS[name], ROOT / "runs" / name) for name in names or JOBS)


@main.command()
@_jobs
def ask(names):
    """Notes hmtop's answers, and scores all that needs no rerun."""
    if astray := [name for name in names or JOBS if not as_planned(JOBS[name])]:
        click.echo(f"Left out, since they did not end as planned: {', '.join(astray)}")
    wanted = (name for name in names or JOBS if name not in astray)
    _ANSWERS.write_bytes(
        msgspec.json.encode({name: answers(JOBS[name], ROOT / "runs" / name) for name in wanted})
    )
    click.echo("\n".join(report(_noted(), reruns=False)))


@main.command()
@_jobs
def rerun(names):
    """Follows the noted advice, and prints the whole score."""
    scored = [(job, said) for job, said in _noted() if job.name in names or not names]
    run_all(filter(None, (advised(job, answer) for job, said in scored for answer in said.values())))
    click.echo("\n".join(report(scored, reruns=True)))


@main.command()
def keep():
    """Replaces the recordings that the tests read."""
    keep_recordings()


def _noted():
    noted = msgspec.json.decode(_ANSWERS.read_bytes(), type=dict[str, dict[str, Answer]])
    return [(JOBS[name], said) for name, said in noted.items()]


main()
