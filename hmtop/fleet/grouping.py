"""Which runs are of one job. Wrongly joined jobs would get each other's sizes, so doubt parts them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from msgspec import Struct

from hmtop.fleet.names import SLOT, filled, is_a_tools, is_vague, plain_name, template_of
from hmtop.model.runs import Run

_ALIKE = 0.85
"""Of the operators and tables of two plans, the share that both have if they are the same plan."""
_ANOTHER_DAY, _ANOTHER_RUN = 20 * 3600, 1800
_MOSTLY = 0.8
"""The program with more of a name's runs than this keeps the name."""
_WORD = re.compile(r"([^\W_]+)")
_COUNTER = re.compile(r"(?<![a-z])(?:night|day|batch|cycle|iter(?:ation)?|seq|id|no)\W?_?\*", re.I)
_PART = re.compile(r"(?<![a-z])(?:stage|step|phase|part(?:ition)?|shard|q|query|v|ver(?:sion)?)\W?_?\*", re.I)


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
        if name := stated_name(run.name, patterns) or run.id * (not (run.name or run.program or run.plan)):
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
    name = name.strip()
    (template, ids), plain = template_of(name), plain_name(name)
    partly = (filled(template, (*[""] * at, ids[at], *[""] * len(ids))) for at in range(len(ids)))
    numbered, glues = plain_name(f"{name}_1") * name.endswith("run"), f"nativespark-{name}"
    for wanted in (stated_name(name, patterns), name, filled(template, ids), *partly, plain, numbered, glues):
        if wanted and (found := [job for job in jobs if wanted in (job.name, *job.aliases)]):
            return found
    serials = _without_a_word(plain)
    return [
        job
        for job in (() if is_a_tools(plain) else jobs)
        if any(run.name == name for run in job.runs)
        or any(alias in serials and re.search(r"\d|^\w{5}$|^\w{8}$", serials[alias]) for alias in job.aliases)
    ]


def _lasting_ids(runs: Sequence[Run]) -> list[tuple[str, ...]]:
    """Each run's, with an empty one in each place where most do not come again."""
    columns = []
    for column in zip(*(template_of(run.name)[1] for run in runs), strict=True):
        again = _recurring(column, runs)
        lasting = 2 * sum(each in again for each in column) > len(column)
        columns.append(column if lasting else ("",) * len(column))
    return list(zip(*columns, strict=True)) if columns else [()] * len(runs)


def _recurring(words: Sequence[str], runs: Sequence[Run]) -> set[str]:
    """Those that come again after another, or on another day. A run's own come again only in its retries."""
    first: dict[str, float] = {}
    pairs = zip(words, runs, strict=True)
    late = {word for word, run in pairs if run.start - first.setdefault(word, run.start) > _ANOTHER_DAY}
    return late | {word for word, turns in Counter(word for word, _ in groupby(words)).items() if turns > 1}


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
        runs = sorted(((word, run) for name, word in members for run in named[engine, name]), key=_start)
        if _serial(pattern, [word for word, _ in runs], [run for _, run in runs]):
            named[engine, pattern] += [run for name, _ in members for run in named.pop((engine, name))]


def _start(pair: tuple[str, Run]) -> float:
    return pair[1].start


def _serial(pattern: str, words: Sequence[str], runs: Sequence[Run]) -> bool:
    plans = [run.plan for run in runs if run.outcome == "succeeded"]
    if _recurring(words, runs) or 4 * sum(not alike(*pair) for pair in pairwise(plans)) > len(plans):
        return False
    if all(word.isdecimal() for word in words):
        rising = all(int(earlier) <= int(later) for earlier, later in pairwise(words))
        apart = median(later.start - earlier.start for earlier, later in pairwise(runs)) >= _ANOTHER_RUN
        if _PART.search(pattern):
            return False
        return (rising and bool(_COUNTER.search(pattern))) or (apart and (rising or min(map(len, words)) > 3))
    mixed = sum(bool(re.search(r"\d[a-zA-Z]", word)) for word in words)
    return len(set(map(len, words))) == 1 and len(words[0]) >= 5 and 2 * mixed > len(words)


def _by_program(name: str, runs: list[Run]) -> Iterator[History]:
    """Programs that take turns under one name are several jobs. One that follows another was renamed."""
    pattern, programs = name, [plain_name(run.program) for run in runs]
    if "*" not in runs[0].name:
        name = filled(name.replace("*", SLOT), ("",) * name.count("*"))
    turns, tools = [program for program, _ in groupby(filter(None, programs))], is_a_tools(name)
    jobs: dict[str, list[Run]] = defaultdict(list)
    if tools or is_vague(name) or len(turns) > len(set(turns)):
        for run, program in zip(runs, programs, strict=True):
            jobs[_plan_label(run, program, jobs) if is_vague(program) else program].append(run)
    for label, own in jobs.items() or [("", runs)]:
        if not tools and len(own) > _MOSTLY * len(runs):
            yield History(name, own, (pattern, label))
        else:
            yield History(f"{name} ({label})" if name else label, own, (label,) if tools else (name, label))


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
