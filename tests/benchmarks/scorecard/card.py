"""The scorecard as text."""

from hmtop.text import count, table
from tests.benchmarks.scorecard import figures
from tests.benchmarks.scorecard.rules import Hmtop, Naive

WIDTH_TARGET = 0.20
FIGURES = [
    # What is counted, the share that must pass, and whether the naive rule has an answer.
    ("Healthy tasks never over or alerted", figures.healthy_never_flagged, 1.0, True),
    ("Healthy tasks not suspect at their end", figures.healthy_end_unsuspected, 0.9, True),
    ("Well past the line: suspect in two collections", figures.suspected_in_two_collections, 1.0, True),
    ("Well past the line: flagged", figures.well_past_flagged, 0.9, True),
    ("Slow deaths flagged with a quarter of life left", figures.warned_before_death, 1.0, True),
    ("Faulty tasks flagged", figures.faulty_flagged, None, True),
    ("Faulty tasks given the right cause", figures.right_cause, 0.9, False),
    ("Checkpoints with the truth in the live range", figures.truth_in_range, 0.95, False),
]
UNTHROTTLED_FIGURES = [
    ("Healthy tasks never over or alerted", figures.healthy_never_flagged, 1.0, True),
    ("Healthy tasks not suspect at their end", figures.healthy_end_unsuspected, 0.9, True),
    ("Faulty tasks flagged", figures.faulty_flagged, None, True),
    ("Faulty tasks flagged with the right cause", figures.flagged_with_right_cause, 0.9, False),
    ("Slow deaths flagged with a quarter of life left", figures.warned_before_death, 1.0, True),
    ("Checkpoints with the truth in the live range", figures.truth_in_range, 0.95, False),
]


def print_card(tasks, max_misses, throttled):
    """Returns whether every target is met."""
    rows, misses = [], {}
    for title, figure, target, naive in FIGURES if throttled else UNTHROTTLED_FIGURES:
        trials = figure(tasks, Hmtop)
        misses[title] = [trial for trial in trials if trial]
        met = target is None or len(trials) - len(misses[title]) >= target * len(trials)
        goal = "" if target is None else "all" if target == 1 else f">= {target:.0%}"
        rows.append([title, goal, _share(trials), _share(figure(tasks, Naive)) if naive else "", _mark(met)])
    if width := figures.median_map_width(tasks):
        goal, met = (f"<= {WIDTH_TARGET:.0%}", width <= WIDTH_TARGET) if throttled else ("", True)
        rows.append(["Median width of the range in map phases", goal, f"{width:.1%}", "", _mark(met)])
    for title, lines in misses.items():
        _print_misses(title, lines, max_misses)
    _print_population(tasks)
    print(table(["", "target", "hmtop", "naive", ""], rows, right=["target", "hmtop", "naive"]))
    return not any(row[-1] for row in rows)


def _mark(met):
    return "" if met else "MISSED"


def _share(trials):
    passed = trials.count(None)
    return f"{passed}/{len(trials)} {passed / len(trials):6.1%}" if trials else "-"


def _print_misses(title, lines, limit):
    if lines and limit:
        print(f"{title}, except:", *lines[:limit], sep="\n  ")
        print(f"  and {len(lines) - limit} more\n" if len(lines) > limit else "")


def _print_population(tasks):
    for kind, group in (("healthy", figures.healthy(tasks)), ("faulty", figures.faulty(tasks))):
        died = sum(task.truth.failed for task in group)
        unseen = sum(not task.moments for task in group)
        number = count(len(group), f"{kind} task")
        print(f"{number}: {died} died, {unseen} never sampled")
    if neither := sum(not task.truth.labelled for task in tasks):
        print(f"{count(neither, 'task')} neither: only their checkpoints count")
    print()
