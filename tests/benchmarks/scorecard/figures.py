"""The figures. Each gives a list of trials, and a trial is None if it passed or else says why not."""

import statistics

from hmtop.text import MIB, size

_PAST_RATIO, _PAST_BYTES = 1.25, 32 * MIB
_FILL_SECONDS = 20
_MAP_PHASES = ("setup", "map_spill", "merge")


def healthy(tasks):
    return [task for task in tasks if task.truth.labelled and task.truth.cause is None]


def faulty(tasks):
    return [task for task in tasks if task.truth.labelled and task.truth.cause is not None]


def _trial(task, passed, why):
    return None if passed else f"{task.name}: {why}"


def healthy_never_flagged(tasks, rule):
    def trial(task):
        flag = rule.flag(task)
        if flag:
            return _trial(task, False, f"at {flag[0] - task.started:.0f} s, {flag[1]}")
        return _trial(task, all(rule.verdict(each.view) != "over" for each in task.moments), "was over")

    return [trial(task) for task in healthy(tasks)]


def healthy_end_unsuspected(tasks, rule):
    def trial(task):
        read = [each.view for each in task.moments if each.view.old_used is not None]
        last = read[-1] if read else task.final
        return _trial(task, rule.verdict(last) not in ("suspect", "over"), last.reason)

    return [trial(task) for task in healthy(tasks) if task.moments]


def _well_past(tasks):
    """Each task whose true live set went well past the line, with the first sample after it did."""
    for task in tasks:
        last_line = next((each.view.line for each in reversed(task.moments) if each.view.line), None)
        for point, index in task.checkpoints:
            line = task.moments[index].view.line or last_line or 0  # no line at all must count as a miss
            if point.live >= max(line * _PAST_RATIO, line + _PAST_BYTES):
                yield task, index
                break


def suspected_in_two_collections(tasks, rule):
    def trial(task, index):
        first = task.moments[index]
        for moment in task.moments[index:]:
            if rule.verdict(moment.view) in ("suspect", "over"):
                return None
            if moment.collections >= first.collections + 2:
                break
        return _trial(task, False, f"past the line at {first.t - task.started:.0f} s. {moment.view.reason}")

    return [trial(task, index) for task, index in _well_past(tasks)]


def _flagged(task, rule):
    return _trial(task, rule.flag(task), task.final.reason if task.final else "never seen")


def well_past_flagged(tasks, rule):
    return [_flagged(task, rule) for task, _ in _well_past(tasks)]


def faulty_flagged(tasks, rule):
    return [_flagged(task, rule) for task in faulty(tasks)]


def warned_before_death(tasks, rule):
    def trial(task):
        flag, life = rule.flag(task), task.moments[-1].t - task.started
        share = (flag[0] - task.started) / life if flag else 1
        return _trial(task, share <= 0.75, f"flagged {share:.0%} into its {life:.0f} s")

    def filled_slowly(task):
        points = task.truth.checkpoints
        began = task.truth.began or (points and points[0].t)
        return began and task.moments and task.moments[-1].t - began >= _FILL_SECONDS

    return [trial(task) for task in faulty(tasks) if task.truth.failed and filled_slowly(task)]


def truth_in_range(tasks, rule):
    def trial(task, point, view):
        inside = view.live_low is not None and view.live_low <= point.live <= (view.live_high or 0)
        where = f"{point.phase or view.phase} at {point.t - task.started:.0f} s"
        return _trial(
            task,
            inside,
            f"{where}: {size(point.live)} against {size(view.live_low)} to {size(view.live_high)}",
        )

    return [
        trial(task, point, task.moments[index].view) for task in tasks for point, index in task.checkpoints
    ]


_FAMILY = {
    "map-join": "setup-data",
    "large-record": "user-objects",
    "file-writers": "accumulation",
    "hash-aggregation": "accumulation",
}
"""A stack can narrow a cause down. That counts as the wider one, in which tasks are labelled."""


def right_cause(tasks, rule):
    def trial(task):
        found = task.final.diagnosis.cause if task.final and task.final.diagnosis else None
        return _trial(
            task, task.truth.cause in (found, _FAMILY.get(found)), f"{found} instead of {task.truth.cause}"
        )

    return [trial(task) for task in faulty(tasks)]


def flagged_with_right_cause(tasks, rule):
    pairs = zip(faulty_flagged(tasks, rule), right_cause(tasks, rule), strict=True)
    return [unflagged or misnamed for unflagged, misnamed in pairs]


def median_map_width(tasks):
    """As a share of the true live set. A missing range is infinitely wide."""
    widths = [
        float("inf") if view.live_high is None else (view.live_high - view.live_low) / point.live
        for task in tasks
        for point, index in task.checkpoints
        for view in [task.moments[index].view]
        if (point.phase or view.phase) in _MAP_PHASES
    ]
    return statistics.median(widths) if widths else None
