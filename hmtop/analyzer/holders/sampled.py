"""Holders from Flight Recorder's samples. They give shares and lines of code, but no sizes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hmtop.analyzer.holders.branch import Branch, CodeLine, Place, field_place, local_place
from hmtop.analyzer.holders.choice import HolderCandidate, choose
from hmtop.analyzer.holders.ranks import Rank, rank_of, standing
from hmtop.events.holders import Holder, Member
from hmtop.formats.old_objects import OldObject, Reference
from hmtop.text import MIB

_MAX_HOLDERS, _MAX_FRAMES, _MAX_MEMBERS = 20, 12, 5
_MANY = 1 << 30
_BYTES_A_SAMPLE = MIB
"""Samples are spread evenly over what is allocated, but one array can be worth many."""
_WIDTHS = {"byte[]": 1, "boolean[]": 1, "char[]": 2, "short[]": 2, "long[]": 8, "double[]": 8}
_RECORDERS = ("jdk.jfr.", "jdk.management.jfr.", "sun.management.", "sun.rmi.")
"""What looking at the task allocates."""
_INHERITED = re.compile(r"java\.util\.[\w.]+\$\w*(Node|Entry)(\[\])?|java\.lang\.ThreadLocal\$ThreadLocalMap")
_THREAD_LOCAL = "java.lang.ThreadLocal$ThreadLocalMap$Entry"


def is_the_tasks(sample: OldObject) -> bool:
    classes = [frame[0] for frame in sample.stack] + [reference.owner for reference in sample.way]
    return bool(sample.stack) and not any(name.startswith(_RECORDERS) for name in classes)


def count_of(samples: Sequence[OldObject]) -> int:
    return sum(map(_weight, samples))


def holders_of(samples: Sequence[OldObject]) -> tuple[Holder, ...]:
    tree = _Tree()
    for sample in samples:
        tree.add(sample)
    tree.count_heads()
    return tuple(tree.holder(claims) for claims in choose(tree.top)[:_MAX_HOLDERS])


class _Tree:
    def __init__(self) -> None:
        self.top = Branch(None)
        self._samples: dict[Branch, list[OldObject]] = defaultdict(list)
        self._addresses: dict[Branch, set[int]] = defaultdict(set)
        self._types: dict[Branch, str] = {}
        self._in_collection: set[Branch] = set()

    def add(self, sample: OldObject) -> None:
        at = self.top
        for place, target, address, is_direct in _steps(sample):
            # A field that is already on the way is a list's `next`, or the like.
            known = next((found for found in (*at.children, *at.way()) if found.place == place), None)
            if known is None:
                at.children.append(known := Branch(place, via=at))
            at = known
            self._types.setdefault(at, target)
            self._addresses[at].add(address)
            if not is_direct:
                self._in_collection.add(at)
        for branch in at.way():
            branch.size += _weight(sample)
            self._samples[branch].append(sample)

    def count_heads(self) -> None:
        """If no two samples came by the same element of a collection, there are many more elements."""
        for branch, addresses in self._addresses.items():
            all_differ = len(addresses) >= len(self._samples[branch])
            branch.heads = _MANY if all_differ and branch in self._in_collection else len(addresses)

    def holder(self, claims: list[HolderCandidate]) -> Holder:
        place, _, branch = claims[0]
        samples = [sample for claim in claims for sample in self._samples[claim.branch]]
        sites = Counter[CodeLine | None]()
        for sample in samples:
            sites[_site(sample)] += _weight(sample)
        site = sites.most_common(1)[0][0]
        stack = next(_stack(sample) for sample in samples if _site(sample) == site)
        types = Counter(sample.type for sample in samples).most_common(_MAX_MEMBERS)
        return Holder(
            place.name,
            place.kind,
            min(sum(claim.size for claim in claims) / self.top.size, 1),
            branch.path() or (place.name,),
            type=self._types.get(branch, ""),
            role=place.purpose.role if place.purpose else "",
            part=place.part,
            allocated_at=str(site) if site else None,
            stack=tuple(map(str, stack[:_MAX_FRAMES])),
            members=tuple(Member(0, name, count, 0) for name, count in types),
        )


def _weight(sample: OldObject) -> int:
    return 1 + sample.length * _WIDTHS.get(sample.type, 4) // _BYTES_A_SAMPLE


def _steps(sample: OldObject) -> Iterator[tuple[Place, str, int, bool]]:
    """Each place, the type and address of its object, and whether the place before leads straight to it."""
    way, is_direct = sample.way, True
    # Every class is a root, however the search came to it.
    start = max((index for index, reference in enumerate(way) if reference.is_static), default=None)
    if start is None and sample.is_on_stack and not rank_of(sample.root_type) and not _is_in_thread(way):
        yield local_place(_own_frames(sample)), sample.root_type, 0, True
    for reference in way[start:]:
        if place := _place(reference, sample):
            yield place, reference.target, reference.address, is_direct
        is_direct = place is not None


def _is_in_thread(way: Sequence[Reference]) -> bool:
    return any(reference.owner == _THREAD_LOCAL for reference in way)


def _place(reference: Reference, sample: OldObject) -> Place | None:
    if reference.is_static:
        return field_place(reference.owner, reference.field, "static")
    if reference.owner == _THREAD_LOCAL and (site := _site(sample)):
        # The way leads through the thread, so it does not pass the field that has the ThreadLocal.
        return Place(f"{site.owner} (thread-local)", "thread-local", *standing(site.owner))
    is_inherited = _INHERITED.fullmatch(reference.target) or reference.field == "elementData"
    if (
        not reference.field
        or reference.field.startswith("this$")
        or is_inherited
        or not rank_of(reference.owner)
    ):
        return None
    return field_place(reference.owner, reference.field, "field")


def _stack(sample: OldObject) -> list[CodeLine]:
    return [CodeLine(owner, method, _source(owner), line) for owner, method, line in sample.stack]


def _source(class_name: str) -> str:
    """A recording has no file names. This is javac's rule for a public class."""
    return f"{class_name.rpartition('.')[2].partition('$')[0]}.java"


def _own_frames(sample: OldObject) -> list[CodeLine]:
    """The frames of the highest rank, but for constructors, whose callers say more."""
    stack = [frame for frame in _stack(sample) if frame.method != "<init>"]
    # The main method of a local job, far below the engine's frames, is not what allocates.
    best = max((rank_of(frame.owner) for frame in stack if frame.method != "main"), default=Rank.NONE)
    return [frame for frame in stack if rank_of(frame.owner) >= max(best, Rank.ENGINE)] or stack


def _site(sample: OldObject) -> CodeLine | None:
    return next(iter(_own_frames(sample)), None)
