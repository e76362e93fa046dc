"""Every name that a command can print as a cause, in words: for the manual and `hmtop explain --cause`."""

import difflib
import re

from msgspec import Struct

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.finding_codes import FINDINGS
from hmtop.diagnosis.rule import Rule
from hmtop.errors import HmtopError

_DOCSTRING = re.compile(r"(.*?)(?: Evidence: (.*?))?(?: Cures: (.*))?")


class Entry(Struct, frozen=True):
    """Its fields are JSON keys."""

    cause: str
    engine: str | None
    """None where it is not one engine's."""
    meaning: str
    evidence: str
    cures: str


def entry_of(rule: Rule) -> Entry:
    parts = _DOCSTRING.fullmatch(" ".join((rule.__doc__ or "").split()))
    assert parts
    meaning, evidence, cures = parts.groups("")
    return Entry(
        rule.name, rule.engine or None, meaning, evidence, cures or ("" if rule.cures else rule.advice)
    )


def entries() -> dict[str, Entry]:
    findings = (
        Entry(code, None, finding.meaning, evidence, finding.cures)
        for evidence, group in FINDINGS.items()
        for finding in group
        for code in finding.codes.split()
    )
    return {entry.cause: entry for entry in (*findings, *map(entry_of, catalogue.rules()))}


def look_up(typed: str) -> Entry:
    known, name = entries(), "-".join(re.findall(r"[^\W_]+", typed[:100].lower()))
    if name in known:
        return known[name]
    mentions = (cause for cause, entry in known.items() if name in f"{cause} {entry.meaning.lower()}")
    near = dict.fromkeys([*difflib.get_close_matches(name, known), *mentions])
    remedy = f"The nearest are: {', '.join(list(near)[:5])}"
    if not (name and near):
        remedy = f"Give one of: {', '.join(sorted(rule.name for rule in catalogue.rules()))}"
    raise HmtopError("--cause", f"no cause is called {typed[:100]!r}", remedy)
