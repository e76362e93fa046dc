from hmtop.diagnosis.cures import Raise, change, either
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import fit_limit, present_sizes
from hmtop.diagnosis.rule import SIZE, Message, Rule
from hmtop.model.containers import MAXIMUM_MB
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key
from hmtop.text import GIB, MIB

_NODE = Key("yarn.nodemanager.resource.memory-mb", "int", "8192", unit=MIB, scope="site")
_BY_MAPREDUCE = (
    r" capability (?:required )?is more than the supported max container capability"
    r"(?:.{0,80}?Re\w+: ?(?:<memory:)?(?P<need_mb>\d+).{0,60}?Capability: ?(?:<memory:)?(?P<limit_mb>\d+))?"
)
_BY_SPARK = (
    r" memory \((?P<heap_mb>\d+)(?:(?:\+"
    r"|.{0,40}?overhead \()(?P<overhead_mb>\d+))?.{0,160}?above the max threshold"
    rf"(?: \((?P<limit>{SIZE}))?"
)
_REFUSALS = {
    "mapreduce map": f"map{_BY_MAPREDUCE}",
    "mapreduce reduce": f"reduce{_BY_MAPREDUCE}",
    "spark executor": f"Required executor{_BY_SPARK}",
    "spark master": f"Required AM{_BY_SPARK}",
    "tez task": r"TaskResource is beyond the cluster container capability"
    r"(?:.{0,200}?TaskResource=<memory:(?P<need_mb>\d+).{0,80}?<memory:(?P<limit_mb>\d+))?",
    "": r"Invalid resource request.{0,200}?(?:requestedMemory=|Requested resource=<memory:)(?P<need_mb>\d+)"
    r"(?:.{0,80}?(?:maxMemory=|maximum allowed allocation=<memory:)(?P<limit_mb>\d+))?"
    r"|Invalid resource request\W{1,3}requested memory",
}


def _grant_more(seen: Evidence) -> list[Change]:
    need = seen.need or (seen.heap and present_sizes(seen).container)
    wanted, reason = str(-(-need // GIB) * 1024) if need else None, "A container must also fit one node."
    allowed = change(seen, MAXIMUM_MB, "raise", wanted, None, "Lets the scheduler grant the request.", True)
    return either(lambda _: [allowed], Raise(_NODE, f"{reason} Do this only if the nodes have the memory."))(
        seen
    )


class ContainerRefused(Rule):
    """The container is larger than YARN grants, so the JVM never starts.

    Evidence: `Invalid resource request, requested memory`, or Spark's "above the max threshold".
    Cures: Ask for less, or raise `yarn.scheduler.maximum-allocation-mb`.
    """

    summary = "It asked for a larger container than the scheduler grants, and never started."
    cures = (fit_limit, _grant_more)
    messages = tuple(Message(words, "limit", jvm=jvm, contained=True) for jvm, words in _REFUSALS.items())
