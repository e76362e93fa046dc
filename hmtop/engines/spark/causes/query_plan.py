from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.model.key import Key

_SHORTER = Lower(Key("spark.sql.maxPlanStringLength", "int"), "Cuts that text short.", "1000000")


class QueryPlan(Rule):
    """A plan that is built in a loop, or has thousands of columns, fills the driver, or its text does."""

    summary, cures = "The query's plan filled the heap.", (MORE_HEAP,)
    advice = "A plan that is built in a loop needs a checkpoint() now and then."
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
