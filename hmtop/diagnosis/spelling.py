"""A change, as the user of this engine types it."""

import shlex

from hmtop.diagnosis.passage import Passage
from hmtop.diagnosis.suspects import Suspect
from hmtop.diagnosis.tables import tables_of
from hmtop.engines.knowledge import Knob

_TEMPLATES = {
    "site": "{key}={value}",
    "shell": "export {key}={quoted}",
    "system": "{key} {value}",
    "java": "{key}{value}",
}


def typed(knob: Knob, value: str, suspect: Suspect, whole: Passage) -> str:
    key = knob.older[0] if knob.older and suspect.victim.legacy else knob.key
    template = _TEMPLATES.get(knob.scope) or _template(suspect.engine, whole)
    quoted, pair = (text if value == "..." else shlex.quote(text) for text in (value, f"{key}={value}"))
    return template.format(key=key, value=value, quoted=quoted, pair=pair)


def _template(engine: str, whole: Passage) -> str:
    """A language on top of the engine outranks the engine's own command line."""
    dialects = [
        each for table in tables_of(engine) for each in table.dialects if engine in (each.only or (engine,))
    ]
    fitting = [dialect for dialect in dialects if whole.holds(dialect.when)]
    return min(fitting, key=lambda dialect: not dialect.when).template
