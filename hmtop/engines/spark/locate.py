"""The query, stage, operator and line at which a cause struck.

For an executor's heap it blames one of the failed stage's operators that cannot spill: a collecting
aggregate, a window or a hash join. Among several, it takes the one on the error's stack, or one with three
times the memory of any other. A recording on the node or a pasted error has no plan, so there only a stack
names an operator.
"""

import re
from collections.abc import Sequence

from hmtop.diagnosis.conclusion import is_users
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.rule import Rule
from hmtop.diagnosis.tracebacks import failed_call
from hmtop.engines.spark.call_sites import CallSite, call_site
from hmtop.engines.spark.expected import SparkInputs, state_of
from hmtop.engines.spark.operators import GROUPED_PYTHON, SPILLING, UNBOUNDED, role_of, roles_in
from hmtop.events.stages import Operator, Query, Stage
from hmtop.model.code import Code, PlanLine, plan_text

_STANDS_OUT = 3
"""Times the memory of any other candidate."""
_SHOWN_CANDIDATES, _SHOWN_LINES = 6, 40
_STATEFUL = {
    "dedupe": "StreamingDeduplicate",
    "dedupeWithinWatermark": "StreamingDeduplicateWithinWatermark",
    "symmetricHashJoin": "StreamingSymmetricHashJoin",
    "applyInPandasWithState": "FlatMapGroupsInPandasWithState",
    "globalLimit": "StreamingGlobalLimit",
}
"""As progress events name them, and as plans do. The rest differ only in a capital and a suffix."""
_STAGE = r"(?:Lost task|Exception in task|failure: Task) [\d.]+ in stage (\d{1,9})\."
_FAILED_JOB = re.compile(r"Job \d+ failed: (\S+ at \S+:\d+)")


def locate(seen: Evidence, rule: Rule) -> Code:
    work, (stages, pool) = seen.work, _stages_and_operators(seen, rule)
    suspects, sure = _suspects(seen, rule, pool)
    blamed = suspects[0] if sure else None
    stages = [each for each in stages if blamed in each.operators] or stages
    stage = stages[-1] if stages and (blamed or len(stages) == 1) else None
    query = next(
        (each for each in work.all_queries[::-1] if stage and each.number == stage.query), work.query
    )
    told = stage or query or (stages[0] if len({each.call_site for each in stages}) == 1 else None)
    site = CallSite(told.action, told.call_site) if told else _site_in_log(seen)
    name = blamed.name if blamed else None
    if not blamed and "action" in rule.operators:
        name, suspects = site.action or None, []
    elif not pool:
        name = _named_by_stack(seen, rule)
    return Code(
        name,
        (blamed and blamed.call_site) or site.place or _site_in_log(seen).place or None,
        query=query.number if query else stage.query if stage else None,
        query_title=(query and query.title) or None,
        stage=stage.number if stage else None if stages else _stage_in_text(seen),
        operator_detail=blamed.label if blamed else None,
        keys=blamed.keys if blamed else (),
        candidates=() if sure else tuple(each.label for each in suspects[:_SHOWN_CANDIDATES]),
        plan=_marked_plan(
            query, stages, suspects, "blamed" if sure else "candidate", bool(name and not blamed)
        ),
    )


def _stages_and_operators(seen: Evidence, rule: Rule) -> tuple[Sequence[Stage], list[Operator]]:
    """The stages that it may have been in, and the operators that ran there."""
    work, wanted = seen.work, rule.operators
    if wanted == ("state",):  # it is there between batches too, and in every stage
        latest = {
            each.label: stage
            for stage in work.all_stages
            for each in stage.operators
            if role_of(each) == "state"
        }
        stages = list({id(stage): stage for stage in latest.values()}.values())
        name = stateful_operator(seen)
        named = [stage for stage in stages if any(each.name == name for each in stage.operators)]
        pool = [
            each for stage in named or stages for each in stage.operators if not named or each.name == name
        ]
        return named or stages, pool or [Operator(name)] * bool(name)
    in_driver = seen.jvm.name == "driver" or "broadcast" in wanted or "action" in wanted
    if seen.jvm.role != "driver" or not in_driver:  # in local mode the driver runs the tasks too
        return work.stages, work.operators
    if wanted == ("action",):
        return sorted(work.stages, key=lambda stage: stage.tasks)[-1:], []
    if "action" in wanted:
        stages = sorted(work.stages, key=lambda stage: stage.results)[-1:]
        return stages, [each for stage in stages for each in stage.operators]
    return work.stages, list(work.query.plan) if work.query and "broadcast" in wanted else []


def stateful_operator(seen: Evidence) -> str:
    state = state_of(seen.inputs)
    name = state.operator.removesuffix("Exec") if state else ""
    return _STATEFUL.get(name) or name[:1].upper() + name[1:]


def _suspects(seen: Evidence, rule: Rule, pool: Sequence[Operator]) -> tuple[list[Operator], bool]:
    """And whether the evidence singles out the first.

    A stack shows only the last allocation, so an operator that can spill is not blamed by it beside one
    that cannot.
    """
    by_role: dict[str, dict[str, Operator]] = {}
    for operator in pool:  # a partial aggregate and its final one are the same line of the user's
        by_role.setdefault(own := role_of(operator), {}).setdefault(operator.label, operator)
        if own == "python" and GROUPED_PYTHON.search(operator.name):
            by_role.setdefault("group", {}).setdefault(operator.label, operator)
    running = [role.name for role in roles_in(seen.frames) if role.name in by_role]
    wanted = [role for role in rule.operators if role in by_role]
    holders = [role for role in UNBOUNDED if role in by_role and role in (wanted or UNBOUNDED)]
    if rule.operators:
        roles = [role for role in running if role in (holders or wanted)][:1] or holders or wanted
        proven = True
    else:
        roles = [role for role in running if role in (holders or running)][:1]
        # What builds up over time, or in the user's own code, need not be where the heap ran out.
        proven = rule.blames_running_operator or bool(set(roles) & {*UNBOUNDED})
        proven &= not any(map(is_users, seen.frames[:3]))
        roles = (
            roles
            or [*holders, *running[:1]]
            or [role for role in ("python", *SPILLING, "top", "explode", "cache") if role in by_role]
        )
        proven &= bool(running or holders)
    found = [operator for role in roles for operator in by_role[role].values()]
    if "broadcast" in roles and found[1:]:
        found = _failed_broadcasts(found, seen.work.all_stages)
    found.sort(key=lambda operator: -(operator.memory or 0))
    measured = all(each.memory for each in found) and len(roles) == 1
    alone = len(found) == 1 or bool(
        found and measured and found[0].memory and found[0].memory > _STANDS_OUT * (found[1].memory or 0)
    )
    return (found[:1], True) if alone and proven else (found, False)


def _failed_broadcasts(found: list[Operator], stages: Sequence[Stage]) -> list[Operator]:
    """Of those that never finished, the one whose rows the driver had begun to take, if it stands out."""
    found = [each for each in found if each.unfinished] or found
    sent = {each: stage.results for stage in stages for each in stage.operators if each in found}
    ranked = sorted(found, key=lambda each: -sent.get(each, 0))
    clear = (
        ranked[1:] and ranked[0].unfinished and sent.get(ranked[0], 0) > _STANDS_OUT * sent.get(ranked[1], 0)
    )
    return ranked[:1] if clear else found


def _named_by_stack(seen: Evidence, rule: Rule) -> str | None:
    """With no plan to look in."""
    in_sql = any(".spark.sql.execution." in frame for frame in seen.frames)
    named = (role.usual for role in roles_in(seen.frames) if role.name in rule.operators and role.usual)
    if in_sql and "SortBased" in "".join(seen.frames) and "group" in rule.operators:
        return None  # two kinds of aggregate use it
    by_message = (
        "BroadcastExchange" if "broadcast" in rule.operators and seen.holds("join|table|exchange") else None
    )
    return next(named, by_message) if in_sql else by_message


def _stage_in_text(seen: Evidence) -> int | None:
    named = {int(number) for number in re.findall(_STAGE, seen.settings.text.text)}
    return named.pop() if len(named) == 1 and seen.jvm.name == "executor" else None


def _site_in_log(seen: Evidence) -> CallSite:
    """From the driver's Python traceback, imported or pasted, or else from Spark's report of the job."""
    text = seen.settings.text.text
    imported = seen.inputs.failed_call if isinstance(seen.inputs, SparkInputs) else ""
    reported = (failed[1] for failed in _FAILED_JOB.finditer(text))
    return call_site(imported or failed_call(text, any_error=True) or next(reported, ""))


def _marked_plan(
    query: Query | None, stages: Sequence[Stage], suspects: Sequence[Operator], mark: str, action: bool
) -> tuple[PlanLine, ...]:
    """The plan around them, under the call that ran it. With `action`, that call is to blame."""
    own = [each for stage in stages for each in stage.operators]
    plan, called = (query.plan, query) if query else (tuple(own), stages[0] if stages else None)
    if not (plan and called):
        return ()
    marks = dict.fromkeys(own, "stage") | dict.fromkeys(suspects, mark)
    lines = [PlanLine(each.depth + 1, plan_text(each), marks.get(each, "")) for each in plan]
    lines.insert(
        0,
        PlanLine(
            0, plan_text(Operator(called.action or "query", call_site=called.call_site)), "blamed" * action
        ),
    )
    focus = min(
        (index for index, line in enumerate(lines) if line.mark in ("blamed", "candidate")), default=0
    )
    first = max(min(focus - _SHOWN_LINES // 4, len(lines) - _SHOWN_LINES), 0)
    shown = lines[first : first + _SHOWN_LINES]
    least, cut = min(line.depth for line in shown), [PlanLine(0, "…")]
    shown = [PlanLine(line.depth - least, line.text, line.mark) for line in shown]
    return (*cut[: bool(first)], *shown, *cut[: len(lines) > first + _SHOWN_LINES])
