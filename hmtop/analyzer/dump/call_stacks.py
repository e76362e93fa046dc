"""The stacks in a dump."""

from collections import defaultdict

from hmtop.analyzer.dump.declarations import RootKind
from hmtop.analyzer.dump.graph import ObjectGraph
from hmtop.analyzer.dump.strings import read_strings
from hmtop.analyzer.holders.branch import CodeLine
from hmtop.events.contents import ThreadFrames

_MARKER = "java.lang.OutOfMemoryError", "<init>"
"""HotSpot puts this frame on top of the thread whose failure caused the dump."""
_MAX_FRAMES = 64
_MAX_NAME = 200

Stacks = dict[int, list[CodeLine]]
"""By thread, innermost first."""


def read_stacks(graph: ObjectGraph) -> Stacks:
    stacks = defaultdict(list)
    for method, source, owner, thread, line, _ in graph.table("frames").tolist():
        stacks[thread].append(
            CodeLine(graph.type_names[owner], graph.symbol(method), graph.symbol(source), line)
        )
    return dict(stacks)


def failed_thread(graph: ObjectGraph, stacks: Stacks) -> ThreadFrames | None:
    thread = next((thread for thread, stack in stacks.items() if stack[0][:2] == _MARKER), None)
    if thread is None:
        return None
    roots = graph.table("roots")
    objects = roots["object"][(roots["kind"] == RootKind.THREAD) & (roots["thread"] == thread)]
    names = read_strings(graph, [graph.follow(found, "name") for found in objects[:1].tolist()])
    name = next(iter(names.values()), "")[:_MAX_NAME] or f"#{thread}"
    return ThreadFrames(name, tuple(map(str, stacks[thread][1 : _MAX_FRAMES + 1])))
