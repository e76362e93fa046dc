"""Why a Python worker grew: by how its rise lay among the function's calls, and by the operator.

- `group`: the memory rose for one call of a grouped function.
- `batch`: the memory rose for one call with an Arrow batch.
- `model`: the memory came from a file, an import or a broadcast, or rose once and stayed through later calls.
- `leak`: the memory rose over many calls.
- `partition`: the memory rose in one call that kept taking input, or in a table function.
- `driver`: the memory belongs to the driver's program.

A worker that is stopped in its first call may have been loading a model, so `batch` then also raises the
room.
"""

import re
from typing import Literal

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.tracebacks import SITE, site_before
from hmtop.engines.spark.operators import GROUPED_PYTHON
from hmtop.events.python import PythonGrowth

Kind = Literal["group", "batch", "model", "leak", "partition", "driver"]

_BATCHED = re.compile(r"ArrowEvalPython|MapIn(?:Pandas|Arrow)")
_LOADER = re.compile(
    r"(?:\w*_)?(?:load\w*|init\w*|setup|<module>|(?:get_?|build_?)?(?:model|weights|lookup)) at ", re.I
)
_MANY_CALLS = 4
_SKEWED = 4
_MUCH_INPUT = 0.01
"""Of a rise. A function seldom makes more than a hundred times its input."""


def growth_of(seen: Evidence) -> PythonGrowth | None:
    """Unless an error shows that another function was refused memory, long after that rise was over."""
    growth, thrown = seen.readings and seen.readings.python, thrown_at(seen)
    if not growth:
        return None
    elsewhere = thrown and growth.site and growth.site.partition(" ")[0] != thrown.partition(" ")[0]
    fatal = seen.readings and seen.readings.fatal
    over = growth.ended == "freed" and fatal and fatal.t > growth.t + 5
    return None if (elsewhere and over) or (thrown and growth.driver) else growth


def thrown_at(seen: Evidence) -> str | None:
    """The user's line in the traceback of its error."""
    text = seen.settings.text.text
    pasted = (site_before(text, match.start()) for match in re.finditer("MemoryError", text))
    return next(filter(SITE.fullmatch, seen.frames), None) or next(filter(None, pasted), None)


def site_of(seen: Evidence) -> str | None:
    """What was refused may be only the last straw, where memory had built up over many calls."""
    growth, thrown = growth_of(seen), thrown_at(seen)
    return (growth.site or thrown) if growth and (_builds_up(growth) or not thrown) else thrown


def _given(seen: Evidence, growth: PythonGrowth | None) -> str:
    """`groups`, `batches`, `rows`, or nothing where that is unknown."""
    names = " ".join(operator.name for operator in seen.work.operators)
    grouped, batched = GROUPED_PYTHON.search(names), _BATCHED.search(names)
    if (growth and growth.given == "groups") or (grouped and not batched):
        return "groups"
    if batched and not grouped:
        return "batches"
    return growth.given or "rows" if growth and growth.grown else "rows" * bool(names and not grouped)


def _builds_up(growth: PythonGrowth) -> bool:
    """Calls whose arguments have one address pass for one, so among many the largest counts for less."""
    return (
        growth.calls >= _MANY_CALLS and growth.largest_call < (1 - 2 / min(growth.calls, 16)) * growth.grown
    )


def is_table_function(seen: Evidence) -> bool:
    """One object of its class takes all the rows of a partition, and has these methods."""
    planned = not seen.work.operators or any("UDTF" in each.name for each in seen.work.operators)
    return planned and (site_of(seen) or "").startswith(("eval at ", "terminate at "))


def kind_of(seen: Evidence) -> Kind | None:
    growth = growth_of(seen)
    given = _given(seen, growth)
    by_input: Kind | None = "group" if given == "groups" else "batch" if given == "batches" else None
    loads = given != "groups" and bool(_LOADER.match(site_of(seen) or ""))
    if growth and growth.driver:
        return "driver"
    if is_table_function(seen):
        return "partition"
    if growth and _builds_up(growth):
        results = growth.ended == "freed" and 4 * growth.sent > growth.grown
        return by_input if results else "leak"
    if not growth or 2 * growth.grown < growth.rise:  # it was refused at once, or was large when first seen
        return "model" if loads else by_input if thrown_at(seen) or seen.failure else None
    if 2 * growth.loaded > growth.grown:
        return "model"
    if 2 * growth.in_spark > growth.grown:
        return by_input
    if 2 * growth.pulled > growth.grown and given != "groups":
        return "partition"
    fed = growth.received > _MUCH_INPUT * growth.grown or any(s.skew >= _SKEWED for s in seen.work.stages)
    return "model" if loads or (growth.kept >= 2 and not (fed and by_input)) else by_input
