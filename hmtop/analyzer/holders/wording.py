"""What the Heap tab, `hmtop heap` and its page say about holders."""

from typing import NamedTuple

from hmtop.events.holders import Holder, HolderSurvey, Member
from hmtop.model.culprit import contents, name_holder, short
from hmtop.text import count, duration, size


class TreeLine(NamedTuple):
    """A line of the tree."""

    name: str
    detail: str = ""
    amount: str = ""
    share: float | None = None
    children: tuple["TreeLine", ...] = ()


def conclusion(survey: HolderSurvey, unexplained: int | None = None) -> str:
    if named := name_holder(survey, unexplained):
        return named
    if survey.samples is None:
        return "No field stands out beyond the framework's buffers."
    return (
        "No field stands out. Sampling sees only what is allocated while it runs, so it misses what was "
        "loaded at set-up. A heap dump shows that too."
    )


def method(survey: HolderSurvey) -> str:
    if survey.samples is None:
        found = f"{size(survey.total)} is strongly reachable in the dump."
    else:
        samples = count(survey.samples, "sample")
        found = f"Flight Recorder ran for {duration(survey.sampled_for or 0)} and found {samples} held."
    forced = ", with one full GC since none came" if survey.forced else ""
    return found + (f" The JVM paused for {survey.pause:.2f} s{forced}." if survey.pause is not None else "")


def tree_lines(survey: HolderSurvey) -> tuple[TreeLine, ...]:
    return tuple(_holder(holder, survey) for holder in survey.holders)


def amount(holder: Holder, survey: HolderSurvey) -> str:
    """Bytes from a dump, or else samples."""
    return size(holder.retained) if survey.samples is None else str(round(holder.share * survey.samples))


def _holder(holder: Holder, survey: HolderSurvey) -> TreeLine:
    inside = (
        *_members(holder.members, 0, survey.total),
        *_listing("allocated at", holder.stack, short(holder.allocated_at or "")),
        *_listing("reached by", holder.path, " → ".join(map(short, holder.path))),
    )
    return TreeLine(short(holder.field), contents(holder), amount(holder, survey), holder.share, inside)


def _listing(title: str, lines: tuple[str, ...], detail: str) -> list[TreeLine]:
    return [TreeLine(title, detail, children=tuple(map(TreeLine, lines)))] if lines else []


def _members(members: tuple[Member, ...], depth: int, total: int | None) -> tuple[TreeLine, ...]:
    starts = [index for index, member in enumerate(members) if member.depth == depth]
    found = []
    for start, end in zip(starts, [*starts[1:], len(members)], strict=False):
        member, inner = members[start], members[start + 1 : end]
        if total:
            figures = count(member.objects, "object"), size(member.size), min(member.size / total, 1)
            found.append(
                TreeLine(short(member.name), *figures, _members(inner, depth + 1, total) if depth < 8 else ())
            )
        else:
            found.append(TreeLine(short(member.name), amount=str(member.objects)))
    return tuple(found)
