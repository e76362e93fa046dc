"""What `hmtop heap` prints about holders."""

from collections.abc import Iterator

from msgspec.structs import asdict

from hmtop.analyzer.arrangement import SortedHistogram
from hmtop.analyzer.dump.declarations import Ending
from hmtop.analyzer.dump.findings import DumpFindings
from hmtop.analyzer.dump.measured import task_settings, unexplained, unreachable
from hmtop.analyzer.holders import wording
from hmtop.events.holders import Holder, HolderSurvey
from hmtop.model.culprit import contents, culprit, short
from hmtop.model.views import TaskSummary
from hmtop.report import heap as histogram
from hmtop.text import printable, size, table

_FRAMES = 12
_OFFER = (
    "Run `hmtop heap {pid} --dump FILE`, then `hmtop heap --file FILE`. If the heap grows slowly, "
    "--seconds 60 gives more samples."
)


def sampled_record(survey: HolderSurvey, summary: TaskSummary, top: int) -> dict[str, object]:
    figures = {key: getattr(survey, key) for key in ("samples", "sampled_for", "pause", "forced")}
    return {**histogram.task_record(summary), **_holders_record(survey, top), **figures}


def nothing_found(survey: HolderSurvey, summary: TaskSummary) -> str:
    return "" if culprit(survey) else f"{wording.conclusion(survey)} {_OFFER.format(pid=summary.view.pid)}"


def sampled_opening(survey: HolderSurvey, summary: TaskSummary) -> list[str]:
    conclusion = nothing_found(survey, summary) or wording.conclusion(survey)
    return [*histogram.verdict_lines(summary), conclusion, wording.method(survey)]


def sampled_text(survey: HolderSurvey, summary: TaskSummary, top: int) -> str:
    return _joined(_lines(sampled_opening(survey, summary)), _table(survey, top), _particulars(survey))


def dump_record(found: DumpFindings, heap: SortedHistogram, top: int) -> dict[str, object]:
    return {
        **histogram.as_record(heap, None, top),
        **_holders_record(found.survey, top),
        "strong": found.survey.total,
        "soft": found.soft,
        "weak": found.weak,
        "unreachable": unreachable(found),
        "truncated": found.ending != Ending.WHOLE,
        "out_of_memory": found.failed,
        "settings": task_settings(found),
    }


def incompleteness(found: DumpFindings) -> str:
    if found.ending == Ending.WHOLE:
        return ""
    fault = "is cut short" if found.ending == Ending.CUT else "is damaged"
    return f"The dump {fault} after {size(found.length)}, so these figures cover only that part."


def dump_opening(found: DumpFindings, heap: SortedHistogram) -> list[str]:
    apart = {"only softly": found.soft, "only weakly": found.weak, "not at all": unreachable(found)}
    others = ", ".join(f"{size(amount)} {how}" for how, amount in apart.items() if amount)
    method = wording.method(found.survey).removesuffix(".") + (f"; {others}." if others else ".")
    return list(
        filter(None, (wording.conclusion(found.survey, unexplained(heap)), method, incompleteness(found)))
    )


def failure_lines(found: DumpFindings) -> list[str]:
    if not found.failed:
        return []
    frames, more = found.failed.frames[:_FRAMES], len(found.failed.frames) - _FRAMES
    heading = f'The OutOfMemoryError was in thread "{found.failed.thread}":'
    return [heading, *(f"    at {frame}" for frame in frames), *([f"    … {more} more"] if more > 0 else [])]


def dump_text(found: DumpFindings, heap: SortedHistogram, top: int) -> str:
    return _joined(
        _lines(dump_opening(found, heap)),
        _table(found.survey, top),
        _particulars(found.survey),
        _lines(failure_lines(found)),
        histogram.parts_table(heap),
    )


def _holders_record(survey: HolderSurvey, top: int) -> dict[str, object]:
    return {"holders": [_holder_record(holder) for holder in survey.holders[:top]]}


def _holder_record(holder: Holder) -> dict[str, object]:
    unknowns = {key: None for key in ("type", "element", "role") if not getattr(holder, key)}
    return asdict(holder) | unknowns | {"members": [asdict(member) for member in holder.members]}


def _table(survey: HolderSurvey, top: int) -> str:
    header = ("RETAINED" if survey.samples is None else "SAMPLES", "SHARE", "HELD BY", "WHAT")
    rows = [
        [wording.amount(holder, survey), f"{holder.share:.0%}", short(holder.field), contents(holder)]
        for holder in survey.holders[:top]
    ]
    return table(header, rows, header[:2]) if rows else ""


def _particulars(survey: HolderSurvey) -> str:
    holder = culprit(survey)
    return (
        _lines([*_labelled("Reached by", holder.path), *_labelled("Allocated", holder.stack[:6])])
        if holder
        else ""
    )


def _labelled(label: str, lines: tuple[str, ...]) -> Iterator[str]:
    return (f"{'' if index else label:12}{line}" for index, line in enumerate(lines))


def _lines(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))


def _joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
