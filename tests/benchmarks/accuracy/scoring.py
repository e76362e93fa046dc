"""Predictions beside the truth of recorded runs."""

from statistics import median

import msgspec

from hmtop.engines.mapreduce.formulas.whole_job import StatedJob, predict_job
from hmtop.engines.mapreduce.saved.jhist import read_history
from hmtop.formats.profile_file import read_profiles
from hmtop.model.assumptions import Assumptions
from hmtop.text import size, table
from tests.benchmarks.accuracy import plan
from tests.benchmarks.accuracy.truth import read_run
from tests.benchmarks.truth import task_name

STATEFUL = {job.name for job in plan.STATEFUL}


class Score(msgspec.Struct):
    """One figure of one task, by three models."""

    measure: str
    where: str
    truth: int
    corrected: int
    paper: int
    unfitted: int
    """The corrected model with no profile."""


def score_run(folder, profile):
    job = folder.name.partition(".")[0]
    record, (platform, tasks) = read_history(folder / "job.jhist"), read_run(folder)
    profiles = read_profiles(profile)
    models = (Assumptions(profiles=profiles), Assumptions(profiles=profiles, model="paper"), Assumptions())
    unfitted_paper = predict_job(StatedJob(record, platform=platform), Assumptions(model="paper")).attempts
    forecasts = [predict_job(StatedJob(record, platform=platform), model).attempts for model in models]
    for *each, bare_paper in zip(*forecasts, unfitted_paper, strict=True):
        attempt = each[0].attempt
        name = task_name(attempt.attempt)
        fitted = [forecast.prediction for forecast in each]
        # A job that keeps no state is predicted from settings and dataflow alone.
        plain = fitted if job in STATEFUL else [fitted[2], bare_paper.prediction, fitted[2]]
        where, seen = f"{folder.name} {name}", tasks[name]
        yield from _resident(job, where, seen, plain) if seen.forced else _peak(where, seen, fitted)
        yield from _counts(where, seen, attempt, plain)


def _resident(job, where, seen, predictions):
    for phase, live in seen.live.items():
        stateful = any(name.startswith("rObj") for name in predictions[0].phases[phase].objects)
        measure = "shuffle" if phase == "shuffle_sort" else "fitted" if job in STATEFUL else "resident"
        if measure != "fitted" or stateful or live > 1.5 * predictions[2].phases[phase].resident:
            yield Score(
                measure, f"{where} {phase}", live, *(each.phases[phase].resident for each in predictions)
            )


def _peak(where, seen, predictions):
    for phase, used in seen.before_gc.items():
        yield Score("peak", f"{where} {phase}", used, *(each.phases[phase].peak for each in predictions))


def _counts(where, seen, attempt, predictions):
    def predicted(name):
        return (each.dataflow.get(name, 0) for each in predictions)

    if attempt.kind == "reduce":
        yield Score("merges", where, seen.merges, *predicted("MergeTimes"))
    elif "MAP_OUTPUT_BYTES" in attempt.counters:
        yield Score("spills", where, seen.spills, *predicted("SpillTimes"))
        # No counter gives a map's merge passes, but this one adds up what they all write.
        yield Score("spilled", where, attempt.counters["SPILLED_RECORDS"], *predicted("spilledRecs"))


def _errors(scores, model):
    return [abs(getattr(score, model) / score.truth - 1) for score in scores]


def _median(scores, model):
    return median(_errors(scores, model))


def _worst(scores, model):
    return max(_errors(scores, model))


def _worst_while_mapping(scores, model):
    """The paper predicts nothing for a setup or a reduce with no user state, so its error there is 100%."""
    return _worst([score for score in scores if score.where.endswith("map_spill")], model)


def _above(margin):
    return lambda scores, model: (
        sum(score.truth > margin * getattr(score, model) for score in scores) / len(scores)
    )


def _unequal(scores, model):
    return sum(score.truth != getattr(score, model) for score in scores) / len(scores)


def _off_by_a_pass(scores, model):
    """Each partition's merge starts from its own smallest segments, so equal passes differ a little."""
    return sum(error > 0.01 for error in _errors(scores, model)) / len(scores)


FIGURES = (
    ("resident", "Resident, no user state: median error", _median, 0.05),
    ("resident", "Resident, no user state: worst error", _worst, 0.15),
    ("resident", "The same in map and spill alone", _worst_while_mapping, None),
    ("fitted", "Resident, with a profile: median error", _median, 0.10),
    ("fitted", "Resident, with a profile: worst error", _worst, 0.10),
    ("shuffle", "Shuffle: live set over 5% above the bound", _above(1.05), 0),
    ("peak", "Peak: median error", _median, 0.15),
    ("peak", "Peak: usage over 5% above it", _above(1.05), 0.05),
    ("spills", "Spill count differs", _unequal, 0.10),
    ("spilled", "SPILLED_RECORDS differs at all", _unequal, None),
    ("spilled", "SPILLED_RECORDS differs by over 1%", _off_by_a_pass, 0.10),
    ("merges", "In-memory merge count differs", _unequal, 0.10),
)


def summary(scores):
    """The table, and whether every target is met."""
    rows = []
    for measure, title, figure, target in FIGURES:
        own = [score for score in scores if score.measure == measure]
        if not own:  # --only left none
            continue
        corrected, paper, unfitted = (figure(own, model) for model in ("corrected", "paper", "unfitted"))
        rows.append(
            (
                title,
                str(len(own)),
                f"{corrected:.1%}",
                "-" if measure == "spilled" else f"{paper:.1%}",
                f"{unfitted:.1%}" if measure in ("fitted", "peak") else "-",
                "-" if target is None else f"{target:.0%}",
                "" if target is None else "met" if corrected <= target else "MISSED",
            )
        )
    header = ("FIGURE", "CASES", "HMTOP", "PAPER", "NO PROFILE", "TARGET", "")
    return table(header, rows, right=header[1:]), all(row[-1] != "MISSED" for row in rows)


def details(scores):
    def shown(score, value):
        return size(value) if score.measure in ("resident", "fitted", "shuffle", "peak") else str(value)

    rows = [
        (
            score.measure,
            score.where,
            *(shown(score, value) for value in (score.truth, score.corrected, score.paper)),
            f"{score.corrected / score.truth - 1:+.1%}" if score.truth else "-",
        )
        for score in sorted(scores, key=lambda score: score.measure)
    ]
    header = ("MEASURE", "TASK", "TRUTH", "HMTOP", "PAPER", "ERROR")
    return table(header, rows, right=header[2:])
