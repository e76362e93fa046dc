"""Which of the fields on the way to an object is its holder.

It is the last one before the way fans out. In `Job.index → Index.entries → a million Entry.key`, `Job.index`
says too little and `Entry.key` is only what the entries are made of. No object is given to two holders.

An object's retained size is what would be freed with it. The holder in each other case:

- The JDK's collections, and libraries such as Guava, fastutil or Scala's: They are looked through, to the
  field that has them.
- Your field has an engine's object, such as a `Text` or a bag: Your field. The sort buffer and segments are
  always the engine's.
- Each of 200 threads has a `Worker.buffer`: That field once, with the sum.
- A `ThreadLocal`: The field that has the `ThreadLocal`.
- A field and a frame both have it: The field.
- Only frames have it: The outermost, as `Sessions.reduce (local variable)`.
- A list and a map have the same elements: Both together, as `A.list and A.map`. Each alone retains only its
  own nodes.
- A field keeps many class loaders, or their classes or objects: That field, with the classes' statics. One
  static that has half of it all is named itself.
- Only soft or weak references lead to it: None. It is totalled apart.

A loaded class counts as a root, unless its loader is one of eight or more of one type and none of that
loader's methods is running. Such a class is held by its loader and its instances. A dump has no Metaspace, so
a leak of loaders is measured by what they keep in the heap.

A field of the JDK's own is listed only if it holds a tenth of the heap, and never its index of the
classpath's jars.
"""

from collections import defaultdict
from typing import NamedTuple

from hmtop.analyzer.holders.branch import Branch, Place
from hmtop.analyzer.holders.ranks import Rank
from hmtop.model.holder_names import USER

_FEW = 2
_FEW_COLLECTIONS, _COLLECTION_OBJECTS = 16, 100
_NOBODY = Place("(the JVM)", "root")


class HolderCandidate(NamedTuple):
    place: Place
    size: int
    branch: Branch


def choose(top: Branch) -> list[list[HolderCandidate]]:
    """For each holder, its claims. Both are largest first."""
    by_name = defaultdict(list)
    for claim in sorted(_claims(top), key=lambda claim: -claim.size):
        if claim.size > 0:
            by_name[claim.place.name].append(claim)
    return sorted(by_name.values(), key=lambda claims: -sum(claim.size for claim in claims))


def _claims(branch: Branch) -> list[HolderCandidate]:
    place = _place_of(branch)
    inner = [
        claim
        for child in branch.children
        for claim in (_claims(child) if _is_entered(child, place, branch.size) else _frameworks(child))
        if claim.place.rank >= place.rank or _is_frameworks(claim.place)
    ]
    if place.rank and 2 * _size(inner) < branch.size:
        inner = [claim for claim in inner if _is_frameworks(claim.place)]
    return [*inner, HolderCandidate(place, branch.size - _size(inner), branch)]


def _is_entered(child: Branch, above: Place, whole: int) -> bool:
    if above.rank and child.place and child.place.kind == "static" and 2 * child.size < whole:
        return False  # of one among the many class loaders that the field keeps
    return not above.rank or (not above.purpose and (child.is_shared or not _fans_out(child)))


def _frameworks(branch: Branch) -> list[HolderCandidate]:
    """A sort buffer is the framework's, whoever is on the way to it."""
    place = _place_of(branch)
    if _is_frameworks(place):
        return [HolderCandidate(place, branch.size, branch)]
    return [claim for child in branch.children for claim in _frameworks(child)]


def _is_frameworks(place: Place) -> bool:
    return place.purpose is not None and place.purpose.part != USER


def _size(claims: list[HolderCandidate]) -> int:
    return sum(claim.size for claim in claims)


def _fans_out(branch: Branch) -> bool:
    """Whether its place is a field of the many elements of something above it."""
    above = next((at for at in branch.way() if at is not branch and at.place), None)
    if not (branch.place and above and above.place and above.place.rank):
        return False
    is_collection = branch.objects > _COLLECTION_OBJECTS * branch.heads
    few = _FEW_COLLECTIONS if is_collection else _FEW
    return branch.heads > few * above.heads or (branch.is_shared and above.is_shared and _fans_out(above))


def _place_of(branch: Branch) -> Place:
    if branch.place and (branch.place.purpose or not (branch.is_shared and _fans_out(branch))):
        return branch.place
    places = {place.name: place for place in map(_anchor, (branch.via, branch.partner)) if place}
    best = max((_precedence(place) for place in places.values()), default=None)
    first, *others = sorted(place for place in places.values() if _precedence(place) == best) or [_NOBODY]
    if not others or first.purpose or not first.rank:
        return first
    return first._replace(name=f"{first.name} and {others[0].name}", kind="shared")


def _precedence(place: Place) -> tuple[bool, Rank, bool]:
    return _is_frameworks(place), place.rank, place.purpose is not None


def _anchor(branch: Branch | None) -> Place | None:
    """The holder of a branch's objects, as far as the way to it tells."""
    found = None
    for at in branch.way() if branch else ():
        if at.place and at.place.purpose:
            return at.place
        if _fans_out(at):
            found = None
        elif found is None:
            found = at.place
    return found
