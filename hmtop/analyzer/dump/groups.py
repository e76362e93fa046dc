"""The library's groups as a tree of branches, and what each is made of."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from hmtop.analyzer.dump.call_stacks import Stacks
from hmtop.analyzer.dump.declarations import THREAD_LOCAL, TOP, RootKind
from hmtop.analyzer.dump.graph import ObjectGraph
from hmtop.analyzer.holders.branch import Branch, Place, field_place, local_place
from hmtop.analyzer.holders.ranks import rank_of
from hmtop.events.contents import ClassCount
from hmtop.events.holders import Member

_FINEST = 50_000
"""A group of less than this part of the heap is left in its parent."""
_LEVELS, _MEMBERS, _SMALLEST_MEMBER = 3, 5, 0.02
_ROOTS = {
    RootKind.GLOBAL: Place("(native code)", "root"),
    RootKind.THREAD: Place("(a thread)", "root"),
    RootKind.ORPHAN: Place("(in the missing part of the dump)", "root"),
}
_ENTRY = re.compile(r"\$\w*(Node|Entry)$|HashEntry$")
_PLUMBING = re.compile(r"java\.lang\.Object(\[\])*$|.*\$|.*(Map|Lock)$")
_MAP = re.compile(r"Map|Hashtable|Properties|Cache")


class Groups:
    def __init__(self, graph: ObjectGraph, stacks: Stacks) -> None:
        self._graph, self._stacks = graph, stacks
        self._groups, self._fields, self._roots = (
            graph.table(name) for name in ("groups", "fields", "roots")
        )
        self._tallies = graph.table("tallies")
        self._branches: dict[int, Branch] = {}

    def tree(self) -> Branch:
        retained = self._groups["retained"]
        for number in np.flatnonzero(retained > retained[TOP] // _FINEST)[1:].tolist():
            branch, group = self._branch(number), self._groups[number]
            self._branch(int(group["parent"])).children.append(branch)
            if group["partner"]:
                branch.partner = self._branch(int(group["partner"]))
        return self._branch(TOP)

    def type_of(self, branch: Branch) -> str:
        return self._graph.type_of(self._groups[branch.number]["head"]) if branch.heads else ""

    def element_of(self, branch: Branch) -> tuple[str, int | None]:
        """What its collection is of, and how many there are at any depth."""
        head = self.type_of(branch)
        links = [
            child for child in branch.children if child.heads > branch.heads and self.type_of(child) == head
        ]
        if links and rank_of(head):
            return head, branch.heads + sum(link.heads for link in links)
        inner = [row for row in self._classes(branch) if row.name != head]
        entries = next((row for row in inner if _ENTRY.search(row.name) and not rank_of(row.name)), None)
        if entries and (rank_of(head) or _MAP.search(head)) and not head.endswith("Set"):
            return "entry", entries.instances
        contents = [row for row in inner if rank_of(row.name) or not _PLUMBING.match(row.name)]
        if contents and (head.endswith("[]") or (contents[0] != inner[0] and not rank_of(head))):
            return contents[0].name, contents[0].instances
        return "", None

    def members(self, branch: Branch, whole: int, depth: int = 0) -> Iterator[Member]:
        own: list[tuple[ClassCount, Branch | None]] = [(row, None) for row in self._classes(branch)]
        for child in branch.children:
            name = child.place.name if child.place else "(shared within)"
            own.append((ClassCount(name, child.objects, child.size), child))
        for row, inner in sorted(own, key=lambda item: -item[0].size)[:_MEMBERS]:
            if row.size >= _SMALLEST_MEMBER * whole:
                yield Member(depth, row.name, row.instances, row.size)
                if inner and depth + 1 < _LEVELS:
                    yield from self.members(inner, whole, depth + 1)

    def histogram(self) -> list[ClassCount]:
        """Of all that can be reached, as `jmap -histo:live` counts."""
        types = enumerate(self._graph.table("types").tolist())
        rows = self._by_name((kind, count, size) for kind, (_, count, size) in types if size)
        return sorted(rows, key=lambda row: -row.size)

    def _classes(self, branch: Branch) -> list[ClassCount]:
        rows = self._tallies[self._tallies["group"] == branch.number].tolist()
        return self._by_name((kind, count, size) for size, _, kind, count, _ in rows)

    def _by_name(self, rows: Iterator[tuple[int, int, int]]) -> list[ClassCount]:
        """Several loaders may each have a class of one name."""
        objects, sizes = Counter[str](), Counter[str]()
        for kind, count, size in rows:
            objects[self._graph.type_names[kind]] += count
            sizes[self._graph.type_names[kind]] += size
        return [ClassCount(name, objects[name], size) for name, size in sizes.items()]

    def _branch(self, number: int) -> Branch:
        missing, at = [], number
        while at and at not in self._branches:
            missing.append(at)
            at = int(self._groups[at]["via"])
        for at in reversed(missing):
            retained, objects, parent, via, _, _, heads, *_ = self._groups[at].item()
            self._branches[at] = Branch(
                self._place(at),
                retained,
                heads,
                objects,
                [],
                self._branches.get(via),
                via != parent,
                number=at,
            )
        return self._branches[number]

    def _place(self, number: int) -> Place | None:
        group = self._groups[number]
        if group["root"]:
            _, kind, thread, depth, _ = self._roots[group["root"] - 1].item()
            return _ROOTS.get(kind) or local_place(self._stacks.get(thread, [])[depth:])
        # Of two fields with the same object, the one that the search came to first is no better.
        labels = [group["label"], group["alias"] if group["heads"] == 1 else 0]
        places = [self._field(int(label)) for label in labels if label]
        if len(places) > 1 and rank_of(self._graph.type_of(group["head"])) and places[0].rank:
            return places[0]
        return max(places, key=lambda place: (place.purpose is not None, place.rank), default=None)

    def _field(self, label: int) -> Place:
        name, _, owner, _, is_static = self._fields[label & ~THREAD_LOCAL].item()
        owner, name = self._graph.type_names[owner], self._graph.symbol(name)
        return field_place(
            owner, name, "thread-local" if label & THREAD_LOCAL else "static" if is_static else "field"
        )
