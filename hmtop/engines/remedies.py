"""Rows and words that the failure tables of several engines share."""

from hmtop.engines.knowledge import Cure, Knob, Sign

WHOLE_LOG = "`yarn logs -applicationId ID | hmtop explain` reads every container's log."
_LARGEST_CONTAINER = Cure(
    Knob("yarn.scheduler.maximum-allocation-mb", "mb", "8192", scope="site"),
    "raise",
    "Lets the scheduler grant the request.",
    to="need",
)
_NODE_MEMORY = Cure(
    Knob("yarn.nodemanager.resource.memory-mb", "mb", "8192", scope="site"),
    "raise",
    "A container must also fit one node. Do this only if the nodes have the memory.",
    to="need",
)


def refused(pattern: str, victim: str = "") -> Sign:
    return Sign(
        pattern,
        "limit",
        "container-refused",
        "It asked for a larger container than the scheduler grants, and never started.",
        ("less-container", _LARGEST_CONTAINER, _NODE_MEMORY),
        victim=victim,
        contained=True,
    )
