"""All that hmtop takes from a dump."""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from hmtop.analyzer.dump.call_stacks import failed_thread, read_stacks
from hmtop.analyzer.dump.declarations import Ending
from hmtop.analyzer.dump.graph import ObjectGraph, Progress, open_graph
from hmtop.analyzer.dump.groups import Groups
from hmtop.analyzer.dump.strings import read_properties
from hmtop.analyzer.holders.choice import HolderCandidate, choose
from hmtop.errors import HmtopError
from hmtop.events.contents import ClassCount, ThreadFrames
from hmtop.events.holders import Holder, HolderSurvey
from hmtop.inputs.location import Place, one_file
from hmtop.inputs.source import Source
from hmtop.text import MIB

_MAX_HOLDERS = 50
_SMALLEST = 0.001
_NOTABLE_IN_JDK = 0.1
"""The JDK's own fields are listed only where they are the story, as `DeleteOnExitHook.files` can be."""
_CLASSPATH = ("java.util.zip.", "java.util.jar.", "jdk.internal.loader.", "sun.net.www.protocol.jar.")
"""Their index of every jar is large, but it is in every task."""
_MAX_PATH = 24


class DumpFindings(Struct, frozen=True):
    survey: HolderSurvey
    parts: dict[str, int]
    """What is strongly reachable, by the part of the model that its holder counts towards."""
    classes: tuple[ClassCount, ...]
    soft: int
    weak: int
    garbage: int
    ending: Ending
    length: int
    """Of what could be read, once unzipped."""
    failed: ThreadFrames | None
    """The thread whose OutOfMemoryError caused the dump."""
    running: frozenset[str]
    """The classes that have a frame on some stack."""
    properties: dict[str, str]
    """Of the task, before any allow-list."""


def read_dump(
    place: Place | Source,
    progress: Progress = lambda _: None,
    notify: Callable[[str], None] = lambda _: None,
) -> DumpFindings:
    """`notify` is told, on any thread, if it has to spill to disk."""
    source = one_file(place)
    with open_graph(source, progress, notify) as graph:
        return graph.run(lambda: _findings(graph, source.name))


def _findings(graph: ObjectGraph, name: str) -> DumpFindings:
    summary = graph.summary()
    if not summary["objects"]:
        raise HmtopError(name, "it ends before its first object", "Dump again, onto a disk with room")
    stacks = read_stacks(graph)
    groups, total = Groups(graph, stacks), summary["strong"]
    chosen = choose(groups.tree())
    listed = [claims for claims in chosen if _is_listed(claims, total)][:_MAX_HOLDERS]
    parts = Counter[str]()
    for claims in chosen:
        parts[claims[0].place.part] += _retained(claims)
    holders = tuple(_holder(groups, claims, total) for claims in listed)
    return DumpFindings(
        HolderSurvey(min(summary["millis"] / 1000, 1e10), "", holders, total),
        dict(parts),
        tuple(groups.histogram()),
        summary["soft"],
        summary["weak"],
        summary["garbage"],
        Ending(summary["ending"]),
        summary["length"],
        failed_thread(graph, stacks),
        frozenset(frame.owner for stack in stacks.values() for frame in stack),
        read_properties(graph),
    )


def _retained(claims: list[HolderCandidate]) -> int:
    return sum(claim.size for claim in claims)


def _is_listed(claims: list[HolderCandidate], total: int) -> bool:
    least = _SMALLEST * total if claims[0].place.rank else max(_NOTABLE_IN_JDK * total, 4 * MIB)
    return _retained(claims) >= least and not claims[0].place.name.startswith(_CLASSPATH)


def _holder(groups: Groups, claims: list[HolderCandidate], total: int) -> Holder:
    (place, _, branch), retained = claims[0], _retained(claims)
    own = [claim.branch for claim in claims if claim.branch.place == place]
    element, elements = groups.element_of(own[0]) if own else ("", None)
    if place.kind == "local":
        own = own[:1]  # the frame's other variables are no instances of this one
    if elements:
        elements += sum(found[1] or 0 for found in map(groups.element_of, own[1:]) if found[0] == element)
    path = (own[0] if own else branch).path()
    if path[-1:] != (place.name,):
        path = (*path, place.name)
    return Holder(
        place.name,
        place.kind,
        retained / total,
        path if len(path) <= _MAX_PATH else (path[0], "…", *path[2 - _MAX_PATH :]),
        retained,
        sum(found.heads for found in own or (claim.branch for claim in claims)),
        groups.type_of(own[0] if own else branch),
        element,
        elements,
        place.purpose.role if place.purpose else "",
        place.part,
        members=tuple(groups.members(branch, branch.size)),
    )
