"""The texts in errors/, with their expected answers."""

import re
from pathlib import Path
from typing import NamedTuple

from hmtop.diagnosis.from_text import explain

SIGNS = {"raise": "+", "lower": "-", "set": "="}


class Sample(NamedTuple):
    name: str
    verdict: tuple[str, ...]
    changes: list[str]
    text: str


def _read(path):
    for entry in re.split(r"^== ", path.read_text(), flags=re.M)[1:]:
        heading, _, text = entry.partition("\n")
        name, verdict, changes = re.fullmatch(r"(.*?): (.*) \|(.*)", heading).groups()
        changes = [change.replace("~", " ") for change in changes.replace("ulimit -u", "ulimit~-u").split()]
        yield Sample(f"{path.stem}: {name}", tuple(verdict.split()), changes, text)


SAMPLES = [sample for path in sorted(Path(__file__).with_name("errors").iterdir()) for sample in _read(path)]
NAMED = {sample.name: sample.text for sample in SAMPLES}


def explained(text, settings=None):
    return explain([[text.encode()]], settings or {})


def verdict_of(failure):
    return failure.engine, failure.role, failure.failure, failure.cause


def changes_of(failure, like):
    """As many as in `like`, each with its value if that one has."""
    return [
        f"{SIGNS[change.direction]}{change.key}" + (f":{change.value}" if ":" in expected else "")
        for change, expected in zip(failure.changes, like or [""], strict=False)
    ]
