"""The plan's rule for labels, applied to hmtop's answers and to the runs that followed its advice."""

import re

from tests.benchmarks.corpus.advice import name_of
from tests.benchmarks.firstlook.answers import EVIDENCE
from tests.benchmarks.firstlook.data import ROOT
from tests.benchmarks.firstlook.outcome import read_outcome

_SLOW = 20
_IN_TIME = 0.75


def as_planned(job):
    outcome = read_outcome(ROOT / "runs" / job.name)
    return bool(outcome and (outcome.died and not outcome.succeeded if job.causes else outcome.succeeded))


def advised(job, answer):
    """The job after one round of advice, and the folder for its run. None where there is nothing to try."""
    if job.rewrite and re.search(job.rewrite, answer.rewrite):
        changed = job._replace(knobs=job.knobs | job.mended)
    elif answer.settings:
        changed = job._replace(settings=job.settings | answer.settings)
    else:
        return None
    return changed, ROOT / "reruns" / f"{job.name}-{name_of([changed.knobs, changed.settings])}"


def _rerun(job, answer):
    """True if it succeeded, False if it died, None without advice."""
    if run := advised(job, answer):
        outcome = read_outcome(run[1])
        assert outcome, f"{run[1]} has not been run"
        return outcome.succeeded
    return None


def _is_slow(job):
    outcome = read_outcome(ROOT / "runs" / job.name)
    return job.fills and outcome.died - outcome.began >= _SLOW


def _right(job, answer):
    """The cause `algorithm` came after the first score. The labels call such memory the job's own objects."""
    library = answer.cause == "algorithm" and job.program.startswith(("learning.", "graphs."))
    return answer.flagged and (answer.cause in job.causes or library)


_FIGURES = {
    "Healthy jobs flagged": lambda job, said: None if job.causes else bool(said.alerts or said.flagged),
    "Faulty jobs with the right cause": lambda job, said: _right(job, said) if job.causes else None,
    "Slow deaths flagged in time": lambda job, said: (
        (said.warned or 1) <= _IN_TIME if _is_slow(job) else None
    ),
}
_RERUNS = {
    "Cured by one round of advice": lambda job, said: bool(_rerun(job, said)) if job.causes else None,
    "Healthy jobs that the advice kills": lambda job, said: (
        None if job.causes else _rerun(job, said) is False
    ),
    "Healthy jobs that got advice": lambda job, said: None if job.causes else bool(said.settings),
}


def report(scored, reruns):
    """`scored` has pairs of a job and its answers."""
    yield f"{'':36}" + "".join(f"{name:>10}" for name in EVIDENCE)
    for title, figure in (_FIGURES | _RERUNS if reruns else _FIGURES).items():
        cells = []
        for name in EVIDENCE:
            trials = [figure(job, said[name]) for job, said in scored if name in said]
            cells.append(f"{trials.count(True)} of {len(trials) - trials.count(None)}")
        yield f"{title:36}" + "".join(f"{cell:>10}" for cell in cells)
    for job, said in scored:
        yield f"\n{job.name}: {' or '.join(job.causes) or 'healthy'}{', slow' if _is_slow(job) else ''}"
        for name, answer in said.items():
            yield f"  {name:7}{_line(job, answer, reruns)}"


def _line(job, answer, reruns):
    words = [answer.cause or "-", *dict.fromkeys(answer.alerts)]
    if answer.warned is not None:
        words.append(f"first at {answer.warned:.0%}")
    if run := advised(job, answer):
        flags = " ".join(f"{key}={value}" for key, value in answer.settings.items())
        words.append(flags if run[0].knobs == job.knobs else "the cure in code")
        if reruns:
            words.append("then succeeded" if _rerun(job, answer) else "then FAILED")
    return "; ".join(words)
