"""An error's text as a fact that a trace can keep. It may quote user data, so only a rule's words come
out."""

from functools import cache, lru_cache
from typing import NamedTuple

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.conclusion import blame_stack, refined
from hmtop.diagnosis.evidence import Evidence, PresentSettings
from hmtop.diagnosis.figures import add_figures
from hmtop.diagnosis.jvms import ANY_JVM
from hmtop.diagnosis.log_text import LogText, lowered
from hmtop.diagnosis.matches import best_of, matches_in
from hmtop.diagnosis.tracebacks import site_before
from hmtop.events.jvm import LogFact
from hmtop.formats.tasklog.parser import MAX_FRAMES
from hmtop.model.diagnosis import Shortage

_MAX_TEXT = 50_000
_GUARD_WITHIN = 2000
"""Characters. The rest of so long a line is a record or a list of files."""


class Failure(NamedTuple):
    fact: LogFact
    """Its time and JVM are filled in later."""
    shortage: Shortage
    jvm: str
    """See `Message.jvm`."""
    cause: str


@lru_cache(256)
def failure_in(text: str, engine: str = "") -> Failure | None:
    log = LogText(text[:_MAX_TEXT])
    if not (matches := text and matches_in(log, LogText(f"{engine} {log.text}"))):
        return None
    best, seen = best_of(matches), Evidence(engine, ANY_JVM, PresentSettings())
    alike = (each.stack for each in (best, *matches) if each.message.shortage == best.message.shortage)
    frames = tuple(f"{frame.name}()" for frame in next(filter(None, alike), [])[:MAX_FRAMES])
    frames = (*filter(None, [site_before(log.text, best.start)]), *frames)
    add_figures(seen, best)
    if (shortage := best.message.shortage) in ("physical", "virtual") and best.message.contained:
        pair = (seen.used, seen.container) if shortage == "physical" else (seen.reserved, seen.reserved_limit)
        sizes = {name: size for name, size in zip(("used", "limit"), pair, strict=True) if size}
        fact = LogFact(0, "", "killed", sizes, shortage)
    elif shortage == "none":
        fact = LogFact(0, "", "failed", text=best.words)
    else:
        fact = LogFact(
            0, "", "out_of_memory", {"guard": 1} if shortage == "limit" else {}, best.words, frames
        )
    seen.failure = shortage
    cause = refined(best.rule, best.message, blame_stack(frames, seen, log.low)).rule.name
    return Failure(fact, shortage, best.message.jvm.rpartition(" ")[2], cause)


def memory_failure(text: str, engine: str) -> Failure | None:
    return failure if (failure := failure_in(text, engine)) and failure.shortage != "none" else None


def kill_in(text: str) -> LogFact | None:
    """None unless it was killed for its memory. YARN ends even successful tasks with a signal."""
    return failure.fact if (failure := failure_in(text)) and failure.fact.code == "killed" else None


def guard_in(line: str) -> str:
    """The words of an engine that gave up for want of memory, before any ran out."""
    head = line[:_GUARD_WITHIN].lower()
    found = (lowered(guard).search(head) for guard in _guards())
    return next((line[match.start() : match.end()] for match in found if match), "")


@cache
def _guards() -> list[str]:
    messages = (message for rule in catalogue.rules() for message in rule.messages)
    return [message.pattern for message in messages if message.shortage == "limit" and not message.when]
