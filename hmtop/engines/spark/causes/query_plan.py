from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rewrite, Rule
from hmtop.engines.spark import rewrites
from hmtop.model.key import Key
from hmtop.model.readings import Readings
from hmtop.text import size

_SHORTER = Lower(Key("spark.sql.maxPlanStringLength", "int"), "Cuts that text short.", "1000000")
_HUGE = 1 / 500
"""Of the heap, for a plan's text. Its trees, in each of their forms, take a hundred times that."""


class QueryPlan(Rule):
    """A plan that is built in a loop, or has thousands of columns, fills the driver.

    Evidence: A stack in Catalyst, or a huge plan in the event log.
    Cures: Cut the plan with a checkpoint. More `spark.driver.memory` buys time.
    """

    summary, cures = "The query's plan filled the heap.", (MORE_HEAP,)
    operators, rank = ("action",), 22
    frames = (
        Frame(
            r"TreeNode\.(?:generateTreeString|treeString)|QueryExecution\.(?:toString|explainString|\w*[sS]tringWith)",
            *("The text of the query's plan filled the heap.", (MORE_HEAP, _SHORTER)),
        ),
        Frame(
            r"catalyst\.(?:trees|plans|analysis|optimizer|rules)\.|codehaus\.janino\.",
            only=("driver", "master"),
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        sizes = [query.plan_size for query in seen.work.all_queries]
        if seen.jvm.role != "driver" or max(sizes[-3:], default=0) < _HUGE * (seen.heap or float("inf")):
            return None
        grown = f"has grown from {size(min(sizes))} to" if 4 * min(sizes) < sizes[-1] else "is"
        return (
            f"The text of the query's plan {grown} {size(max(sizes[-3:]))}, and its trees fill the"
            f" {seen.heap_words}."
        )

    def rewrite(self, seen: Evidence) -> Rewrite:
        return rewrites.CUT_THE_PLAN
