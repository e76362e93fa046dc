"""Which runs are of one job. Wrongly joined jobs would get each other's sizes, so doubt parts them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from msgspec import Struct

from hmtop.fleet.names import filled, is_generic, plain_name, template_of
from hmtop.model.runs import Run

_ALIKE = 0.85
"""Of the operators and tables of two plans, the share that both have if they are the same plan."""
_ANOTHER_DAY, _ANOTHER_RUN = 20 * 3600, 1800
_WORD = re.compile(r"([^\W_]+)")


class History(Struct):
    """A job's runs, the oldest first."""

    name: str
    runs: list[Run]
    aliases: tuple[str, ...] = ()


def alike(one: frozenset[int], other: frozenset[int]) -> bool:
    return one == other or not (one and other) or len(one & other) >= _ALIKE * len(one | other)


def group(runs: Sequence[Run], patterns: Sequence[re.Pattern[str]] = ()) -> list[History]:
    stated: dict[tuple[str, str], list[Run]] = defaultdict(list)
    templates: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.start, run.id)):
        if name := stated_name(run.name, patterns):
            stated[run.engine, name].append(run)
        else:
            templates[run.engine, template_of(run.name)[0]].append(run)
    named: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for (engine, template), own in templates.items():
        for run, ids in zip(own, _lasting_ids(own), strict=True):
            named[engine, filled(template, ids)].append(run)
    _join_serials(named)
    jobs = [History(name, own) for (_, name), own in stated.items()]
    for (_, name), own in named.items():
        jobs += _by_program(name, sorted(own, key=lambda run: run.start))
    shared = Counter(job.name for job in jobs)
    return [
        History(f"{job.name} ({job.runs[0].engine})", job.runs, (job.name,)) if shared[job.name] > 1 else job
        for job in jobs
    ]


def stated_name(name: str, patterns: Sequence[re.Pattern[str]]) -> str:
    """What the first of the user's patterns to match has in its groups, or else all that it matches."""
    match = next(filter(None, (pattern.search(name) for pattern in patterns)), None)
    return (" ".join(filter(None, match.groups())) or match[0]) if match else ""


def find(jobs: Sequence[History], name: str, patterns: Sequence[re.Pattern[str]] = ()) -> list[History]:
    """By the job's name, or by that of any run, past or to come."""
    name, (template, ids) = name.strip(), template_of(name)
    plain = plain_name(name)
    partly = (filled(template, (*[""] * at, ids[at], *[""] * len(ids))) for at in range(len(ids)))
    for wanted in (
        stated_name(name, patterns),
        name,
        filled(template, ids),
        *partly,
        plain,
        plain_name(f"{name}_1" * name.endswith("run")),
    ):
        if wanted and (found := [job for job in jobs if wanted in (job.name, *job.aliases)]):
            return found
    if is_generic(plain):
        return []
    serials = set(_without_a_word(plain))
    return [
        job
        for job in jobs
        if any(run.name == name for run in job.runs) or any(alias in serials for alias in job.aliases)
    ]


def _lasting_ids(runs: Sequence[Run]) -> list[tuple[str, ...]]:
    """Each run's, with an empty one in each place where most do not come again on another day."""
    columns = []
    for column in zip(*(template_of(run.name)[1] for run in runs), strict=True):
        first: dict[str, float] = {}
        pairs = zip(column, runs, strict=True)
        again = {each for each, run in pairs if run.start - first.setdefault(each, run.start) > _ANOTHER_DAY}
        lasting = 2 * sum(each in again for each in column) > len(column)
        columns.append(column if lasting else ("",) * len(column))
    return list(zip(*columns, strict=True)) if columns else [()] * len(runs)


def _without_a_word(name: str) -> dict[str, str]:
    """The name with a `*` for each of its words in turn, and that word."""
    parts = _WORD.split(name)
    return {"".join([*parts[:at], "*", *parts[at + 1 :]]): parts[at] for at in range(1, len(parts), 2)}


def _join_serials(named: dict[tuple[str, str], list[Run]]) -> None:
    """Names that never come again, and differ only in a counter or in a random word."""
    families: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for engine, name in named:
        for pattern, word in _without_a_word(name).items():
            families[engine, pattern].append((name, word))
    for (engine, pattern), members in families.items():
        if len(members) < 3 or not all((engine, name) in named for name, _ in members):
            continue
        members.sort(key=lambda member: named[engine, member[0]][0].start)
        if _serial([word for _, word in members], [named[engine, name] for name, _ in members]):
            named[engine, pattern] += [run for name, _ in members for run in named.pop((engine, name))]


def _serial(words: Sequence[str], runs: Sequence[Sequence[Run]]) -> bool:
    if any(own[-1].start - own[0].start > _ANOTHER_DAY for own in runs):
        return False
    plans = [run.plan for own in runs for run in own if run.outcome == "succeeded"]
    if 4 * sum(not alike(*pair) for pair in pairwise(plans)) > len(plans):
        return False
    if all(word.isdecimal() for word in words):
        apart = median(later[0].start - earlier[0].start for earlier, later in pairwise(runs))
        rising = all(int(earlier) < int(later) for earlier, later in pairwise(words))
        return apart >= _ANOTHER_RUN and (rising or min(map(len, words)) > 3)
    mixed = sum(bool(re.search(r"\d[a-zA-Z]", word)) for word in words)
    return len(set(map(len, words))) == 1 and len(words[0]) >= 5 and 2 * mixed > len(words)


def _by_program(name: str, runs: list[Run]) -> Iterator[History]:
    """Programs that take turns under one name are several jobs. One that follows another was renamed."""
    template, programs = name, [plain_name(run.program) for run in runs]
    if any("*" not in run.name for run in runs):
        name = filled(name.replace("*", "\1"), ("",) * name.count("*"))
    turns = [program for program, _ in groupby(filter(None, programs))]
    generic = is_generic(name)
    if not generic and len(turns) == len(set(turns)):
        yield History(name, runs, (template,))
        return
    jobs: dict[str, list[Run]] = defaultdict(list)
    for run, program in zip(runs, programs, strict=True):
        jobs[program if program and not is_generic(program) else _plan_label(run, program, jobs)].append(run)
    for label, own in jobs.items():
        aliases = (label,) if generic else (name, label)
        yield History(f"{name} ({label})" if name else label, own, aliases)


def _plan_label(run: Run, program: str, jobs: dict[str, list[Run]]) -> str:
    """Where only its plan tells what it is. A run that failed has only the start of its own."""
    known = [
        (label, own[0].plan) for label, own in jobs.items() if label.startswith(f"{program} plan".strip())
    ]
    for label, plan in known:
        if (plan and run.plan and alike(plan, run.plan)) or plan == run.plan:
            return label
    begun = [label for label, plan in known if run.plan and run.plan <= plan and run.outcome != "succeeded"]
    return begun[0] if len(begun) == 1 else f"{program} plan {sum(run.plan) % 16**6:06x}".strip()
