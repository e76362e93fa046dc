"""What `predict` says of each buffer from a case's settings alone, beside what Tez logged that it granted.

Tez scales by the heap that the JVM calls usable at that moment. Under the Parallel collector this drifts as a
reused container resizes its survivor spaces, which no setting tells. A watched task's line uses the logged
grant.
"""

from itertools import groupby

from hmtop.engines.tez.distributor import distribute
from hmtop.engines.tez.footprint import VertexInputs, settle
from hmtop.engines.tez.keys import KEYS, UNORDERED_MB
from hmtop.events.jvm import LogFact
from hmtop.model.assumptions import Assumptions
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from tests.benchmarks.scorecard.store import names_in, trace_path
from tests.benchmarks.tez.plan import CASES

_TOTALS = {UNORDERED_MB.name: 1}
"""What Hive itself sets on the edge to a query's grand totals."""


def _surroundings(case, more):
    stated = Assumptions(KEYS.allowed({key: str(value) for key, value in (case.settings | more).items()}))
    return settle(VertexInputs("", frontend="" if case.example else "Hive", java=str(case.jdk)), stated)


def errors(case, trace):
    """For each buffer of each attempt: the relative error, and whether Runtime.maxMemory() had drifted."""
    logged = None
    for is_grant, facts in groupby(
        read_events(trace), lambda event: isinstance(event, LogFact) and event.code == "grant"
    ):
        facts = list(facts)
        if not is_grant:
            heaps = [fact.values["bytes"] for fact in facts if getattr(fact, "code", "") == "max_heap"]
            logged = heaps[-1] if heaps else logged
        else:
            totals = not case.example and any(fact.values["requested"] == MIB for fact in facts)
            around = _surroundings(case, _TOTALS if totals else {})
            predicted = distribute(
                [fact.text for fact in facts],
                around.settings,
                around.heap.max_heap,
                not case.example,
            )
            for fact, grant in zip(facts, predicted, strict=True):
                if fact.values["granted"]:
                    drifted = abs(logged / around.heap.max_heap - 1) > 0.01
                    yield abs(grant.granted / fact.values["granted"] - 1), drifted


def errors_in(root):
    return [error for name in names_in(root) for error in errors(CASES[name], trace_path(root, name))]
