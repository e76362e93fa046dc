"""The evidence that a text holds of a JVM's sizes and options."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from hmtop.diagnosis.catalogue import tables
from hmtop.diagnosis.evidence import Evidence, PresentSettings
from hmtop.diagnosis.identify import JvmCandidate, launched
from hmtop.diagnosis.log_text import LogText, lowered
from hmtop.diagnosis.matches import COMMAND, ErrorMatch
from hmtop.diagnosis.ranking import Incident
from hmtop.diagnosis.rule import SIZE
from hmtop.jvm.flags import numbers
from hmtop.jvm.options import words_of
from hmtop.sizes import parse_size
from hmtop.text import KIB

_USAGE = rf"({SIZE}) of ({SIZE}) (physical|virtual)"
_OLD_USAGE = r"usage : (\d{1,18})bytes\. limit : (\d{1,18})bytes"
_PROCESS = r"\|- (?:\d+ ){4}\(([^)]{1,20})\) (?:\d+ ){3}(\d{1,12})\b"
_MAIN_CLASS = r"[a-z]+(?:\.\w+){2,}"
_PAGE = 4 * KIB
_MAX_COMMANDS = 50


def evidence_in(
    incident: Incident, suspect: JvmCandidate, logs: Sequence[LogText], settings: PresentSettings
) -> Evidence:
    """What a JVM was seen to run with outranks the settings."""
    (engine, jvm), matches = suspect, [incident.best, *incident.matches][:_MAX_COMMANDS]
    seen = Evidence(engine, jvm, settings, failure=incident.best.message.shortage)
    # A language on top of the engine outranks the engine's own command line.
    typings = [each for table in tables(engine) for each in table.templates if seen.holds(each[0])]
    seen.template = min(typings, key=lambda each: not each[0])[1]
    for match in reversed(matches):
        add_figures(seen, match)
    if (command := next(_commands(matches, incident, logs, settings.text), None)) is not None:
        words = [word.strip("'\"") for word in words_of(command)]
        seen.heap = numbers(words).get("MaxHeapSize") or seen.heap
        added = "|".join(table.launcher_flags for table in tables(engine) if table.launcher_flags)
        flags = takewhile(lambda word: not re.fullmatch(_MAIN_CLASS, word), words)
        own = (word for word in flags if word[:1] == "-" and word not in ("-cp", "-classpath"))
        whole = re.search(rf" {_MAIN_CLASS}\b", command) and not jvm.overhead  # Spark adds too many to tell
        seen.options = " ".join(word for word in own if not re.match(added, word, re.I)) if whole else None
    for name in ("heap", "container", "overhead"):
        if (key := getattr(jvm, name)) and not getattr(seen, name):
            setattr(seen, name, int(settings.amount(key) or 0) or None)
    return seen


def add_figures(seen: Evidence, match: ErrorMatch) -> None:
    for name in match.sizes.keys() & {"heap", "overhead", "need", "limit"}:
        setattr(seen, name, match.sizes[name] or None)
    if not match.message.contained:
        return
    low, start = match.log.low, max(match.start - 150, match.lead)
    for used, limit, which in lowered(_USAGE).findall(low, start, match.end + 300):
        if which == "physical":
            seen.used, seen.container = parse_size(used), parse_size(limit) or None
        else:
            seen.reserved, seen.reserved_limit = parse_size(used), parse_size(limit) or None
    for used, limit in lowered(_OLD_USAGE).findall(low, start, match.end + 100):
        seen.used, seen.container = int(used), int(limit) or None
    rows = lowered(_PROCESS).findall(low[match.end : match.tail + 2000].partition("beyond")[0])
    if children := [(int(pages) * _PAGE, name) for name, pages in rows if name not in ("java", "bash")]:
        seen.child = max(children)[1], sum(held for held, _ in children)


def _commands(
    matches: Sequence[ErrorMatch], incident: Incident, logs: Sequence[LogText], whole: LogText
) -> Iterator[str]:
    """The command lines of this JVM: those that follow its messages, then any other."""
    for match in matches:
        for start, end in match.log.around(COMMAND, match.end):
            if match.end <= start < match.tail:
                yield match.log.text[start:end]
    for log in dict.fromkeys([*(match.log for match in incident.matches), *logs]):
        for start, end in log.spans(COMMAND)[:_MAX_COMMANDS]:
            # In flattened text, only its main class and first arguments mark where it ends.
            main = lowered(rf" {_MAIN_CLASS}(?= |$)").search(log.low, start, end)
            end = min(main.end() + 100, end) if main else start
            if tuple(each.jvm.heap for each in launched(log, start, end, whole)) == incident.identity.heaps:
                yield log.text[start:end]
