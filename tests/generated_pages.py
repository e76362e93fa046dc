"""The pages of the manual that are written from the code. `make docs` writes them."""

from hmtop.diagnosis import catalogue, glossary
from hmtop.diagnosis.finding_codes import FINDINGS

_ABOUT_CAUSES = """# Causes

Every command uses these names, and `hmtop explain --cause NAME` prints one entry. `make docs` writes this
page from the rules."""
_ABOUT_FINDINGS = """## Findings

`predict`, `advise` and `fleet` also print these as causes."""
_ENGINES = {"": "Any engine", "spark": "Spark", "mapreduce": "MapReduce"}


def _cause(entry):
    return f"### `{entry.cause}`\n\n{entry.meaning}\n*Evidence:* {entry.evidence}\n*Cures:* {entry.cures}"


def _finding(codes, entries):
    entry = entries[codes[0]]
    return f"- {', '.join(f'`{code}`' for code in codes)}: {entry.meaning} {entry.cures}"


def causes():
    entries, parts = glossary.entries(), [_ABOUT_CAUSES]
    for engine in dict.fromkeys([*_ENGINES, *sorted(rule.engine for rule in catalogue.rules())]):
        parts.append(f"## {_ENGINES.get(engine, engine.title())}")
        names = sorted(rule.name for rule in catalogue.rules() if rule.engine == engine)
        parts += [_cause(entries[name]) for name in names]
    parts.append(_ABOUT_FINDINGS)
    for evidence, group in FINDINGS.items():
        parts += [
            f"*Evidence:* {evidence}",
            "\n".join(_finding(each.codes.split(), entries) for each in group),
        ]
    return "\n\n".join(parts) + "\n"


GENERATED = {"causes.md": causes}
