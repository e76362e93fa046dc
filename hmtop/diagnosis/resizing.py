"""Cures that change a JVM's sizes: the sizer's answer, in the settings of that kind of JVM."""

import dataclasses
from collections.abc import Iterator

from msgspec.structs import replace

from hmtop.diagnosis import sizer
from hmtop.diagnosis.cures import change
from hmtop.diagnosis.evidence import Cure, Evidence, amount_of
from hmtop.diagnosis.sizer import HEAP_SHARE, Containers, Need, Sizes, size_for
from hmtop.jvm.arithmetic import round_down, round_up
from hmtop.jvm.flags import numbers
from hmtop.jvm.options import with_heap, with_size, words_of
from hmtop.model.containers import MAXIMUM_MB, MINIMUM_MB
from hmtop.model.diagnosis import Change, Direction
from hmtop.model.key import Key, spell
from hmtop.sizes import parse_size
from hmtop.text import GIB, MIB, size

_SPARKS_OVERHEAD = 384 * MIB, 0.1
"""The least, and the share of the heap, that Spark adds unless it is told otherwise."""
_AT_END = "By the end of its input it would have held about {}."
_BY_HAND = " Its other options are unknown, or hold a secret, so {} among them yourself."


def present_sizes(seen: Evidence) -> Sizes:
    """What is unknown is supposed from the rest, or from the defaults."""
    jvm, heap, container, (least, share) = seen.jvm, seen.heap, seen.container, _SPARKS_OVERHEAD
    if jvm.overhead:
        fitting = container and container - (
            seen.overhead or max(least, int(container * share / (1 + share)))
        )
        heap = heap or (max(fitting, MIB) if fitting else jvm.stock_heap)
        beside = seen.overhead or (container or 0) - heap
        return Sizes(heap, beside if beside > 0 else max(least, int(share * heap)))
    if not jvm.container:
        return Sizes(heap or jvm.stock_heap, 0)
    heap = heap or (int(container * HEAP_SHARE) if container else jvm.stock_heap)
    stock = amount_of(jvm.container, jvm.container.default)
    return Sizes(heap, (container or int(stock or GIB)) - heap)


def sizes_for(seen: Evidence, need: Need) -> Sizes:
    """Within the limits of its scheduler."""
    step, most = (int(seen.settings.amount(key) or 0) for key in (MINIMUM_MB, MAXIMUM_MB))
    now, jvm = present_sizes(seen), seen.jvm
    if jvm.overhead and most:  # the overhead grows with the heap, and Spark's other pools count too
        most -= max((seen.container or 0) - now.container, 0)
        most -= 0 if need.outside else int(max(most * now.overhead / now.container - now.overhead, 0))
    limits = Containers(not jvm.container, step or Containers().step, most if seen.container else None)
    return size_for(need, now, limits)


def resize(seen: Evidence, need: Need, reason: str) -> list[Change]:
    changes = as_changes(seen, sizes_for(seen, need), reason)
    if need.strength != "bounded":
        return changes
    # Half of a step to smaller sizes would leave a heap that its container cannot hold.
    return [replace(each, verified=True) for each in changes] if all(c.value for c in changes) else []


def as_changes(seen: Evidence, sizes: Sizes, reason: str) -> list[Change]:
    now, jvm = present_sizes(seen), seen.jvm
    changes = [*_heap(seen, sizes, reason)] if sizes.heap != now.heap else []
    reason = "It must hold that heap, and what lies outside it." if changes else reason
    # A default overhead would shrink with the heap, and what lies outside the heap does not.
    pinned = sizes.heap < now.heap and now.overhead > _SPARKS_OVERHEAD[0]
    if jvm.overhead and (
        sizes.overhead != now.overhead or (pinned and not any(seen.settings.stated(jvm.overhead)))
    ):
        known = bool(seen.overhead or (seen.heap and seen.container))
        changes.append(_amount(seen, jvm.overhead, sizes.overhead, now.overhead, reason, known))
    elif jvm.container and (seen.container or not (jvm.legacy and changes)):
        unset = jvm.follows_container and changes and not any(seen.settings.stated(jvm.container))
        if sizes.container != now.container or unset:
            known = bool(seen.container)
            changes.append(_amount(seen, jvm.container, sizes.container, now.container, reason, known))
    if jvm.follows_container and changes[1:]:
        changes = [replace(changes[1], reason=changes[0].reason), replace(changes[0], reason="Fits that.")]
    derived = jvm.container and jvm.heap and seen.inputs and seen.heap and not seen.settings.amount(jvm.heap)
    if derived and sizes.heap == now.heap and sizes.container > now.container and seen.failure:
        changes += _heap(seen, sizes, "Or the heap would grow with the container, and take the new room.")
    saves = (now.container - sizes.container) * bool(jvm.container or jvm.overhead) or now.heap - sizes.heap
    return [replace(each, saves=saves * bool(each.value and each is changes[0])) for each in changes]


def _amount(seen: Evidence, key: Key, wanted: int, now: int, reason: str, known: bool) -> Change:
    direction: Direction = "raise" if wanted > now else "lower" if wanted < now else "set"
    return change(seen, key, direction, spell(key, wanted), spell(key, now) if known else None, reason, known)


def _heap(seen: Evidence, sizes: Sizes, reason: str) -> Iterator[Change]:
    key, now = seen.jvm.heap, present_sizes(seen)
    if key and key.type != "opts":
        yield _amount(seen, key, sizes.heap, now.heap, reason, bool(seen.heap))
    elif key:
        options, known = seen.whole_options(key), bool(seen.heap)
        derived = seen.jvm.follows_container and seen.inputs and not seen.settings.amount(key)
        usual = abs(HEAP_SHARE * sizes.container - sizes.heap) < (1 - HEAP_SHARE) * sizes.container
        if (
            derived
            and usual
            and sizes.container != now.container
            and (1 - HEAP_SHARE) * sizes.container >= sizer.LEAST_ROOM
        ):
            return
        flag, was = f"-Xmx{sizes.heap // MIB}m", options or (f"-Xmx{now.heap // MIB}m" if known else None)
        reason += _BY_HAND.format(f"put {flag}" if known else "change -Xmx") * (options is None)
        direction: Direction = (
            "raise" if sizes.heap > now.heap else "lower" if sizes.heap < now.heap else "set"
        )
        value = with_heap(options or "", sizes.heap)
        yield change(seen, key, direction, value, was, reason, known and options is not None)


def _larger(usual: list[Change], projected: list[Change]) -> list[Change]:
    """The projection gives its reason only where it changes a size."""
    return (
        usual if [each.value for each in usual] == [each.value for each in projected] else projected or usual
    )


def more_heap(factor: float = sizer.AFTER_DEATH) -> Cure:
    def cure(seen: Evidence) -> list[Change]:
        now, readings = present_sizes(seen), seen.readings
        # Where the heap is the larger part, the rest was left on purpose.
        room = max(now.overhead * (now.heap >= now.overhead), held_outside(seen) if readings else 0)
        if readings and (readings.ending == "done" or not (seen.failure or "growing" in readings.alerts)):
            need = Need("estimated", readings.most_held, least_outside=room)
            if sizer.HEADROOM * need.heap <= now.heap:
                return []
            return resize(seen, need, f"It held {size(need.heap)}, which leaves too little room.")
        need = Need("exceeded", now.heap, 0, seen.jvm.stock_heap, room * (not seen.jvm.overhead), factor)
        # A value that is held whole is also copied once it is all there.
        wanted = sizer.HEADROOM * seen.at_end.live * factor / sizer.AFTER_DEATH
        further = need._replace(least_heap=max(need.least_heap, sizer.projected(now.heap, wanted)))
        changes = _larger(
            resize(seen, need, "It did not show how much it needs, so this is a generous step."),
            resize(seen, further, _AT_END.format(size(seen.at_end.live))),
        )
        return changes + (seen.jvm.buffer(seen) if seen.jvm.buffer else [])

    return cure


MORE_HEAP = more_heap()


def held_outside(seen: Evidence) -> int:
    """At least: a heap may not have touched all that it has committed."""
    if readings := seen.readings:
        heap = readings.committed or present_sizes(seen).heap
        return int(max(max(readings.last.rss, seen.used or 0) - heap, readings.children, 0))
    return max((seen.used or 0) - (seen.heap or seen.used or 0), seen.child[1] if seen.child else 0)


def more_room(seen: Evidence, extra: int = 0, reason: str = "") -> list[Change]:
    """Outside the heap."""
    now, held = present_sizes(seen), held_outside(seen)
    reason = reason or "It was stopped at the limit, so how much it would have taken is unknown."
    if seen.jvm.overhead:
        need = Need("exceeded", 0, max(now.overhead, held), least_outside=max(GIB, now.overhead + extra))
    else:
        growth = extra or (now.container if now.container <= 4 * GIB else now.container // 2)
        passed = sizer.NEXT_RUN * (seen.used or 0) - now.heap
        need = Need("exceeded", 0, held, least_outside=max(now.overhead + growth, passed))
    if seen.failure == "virtual" and seen.reserved and seen.reserved_limit and seen.container:
        # The heap may grow with the container, and reserve that much more.
        ratio = max(seen.reserved_limit / seen.container - HEAP_SHARE, 0.5)
        container = (sizer.NEXT_RUN * seen.reserved - HEAP_SHARE * seen.container) / ratio
        need = need._replace(least_outside=max(need.least_outside, container - now.heap))
    wanted = sizer.projected(now.container, sizer.NEXT_RUN * seen.at_end.outside + sizer.LEAST_ROOM)
    further = need._replace(least_outside=max(need.least_outside, wanted * bool(seen.at_end.outside)))
    at_end = _AT_END.format(f"{size(seen.at_end.outside)} outside its heap")
    return _larger(resize(seen, need, reason), resize(seen, further, at_end))


def _list_of_its_own(seen: Evidence, flag: str) -> Key | None:
    """Spark's earlier list, where the flag alone needs no quotes. Spark itself fills the later one."""
    if not (seen.engine == "spark" and seen.inputs and seen.jvm.options[1:]):
        return None
    later, earlier = map(seen.whole_options, seen.jvm.options)
    free = earlier is not None and all(flag in word for word in words_of(earlier))
    return seen.jvm.options[1] if free and later and flag not in later else None


def more_space(flag: str, least: int = 0, most: int = 1 << 50) -> Cure:
    """Raises an -XX limit on memory outside the heap, and the room for it."""

    def cure(seen: Evidence) -> list[Change]:
        keys = seen.jvm.options or tuple(key for key in [seen.jvm.heap] if key and key.type == "opts")
        stated = [
            seen.options,
            *map(seen.settings.options, keys),
            *(seen.inputs.flags if seen.inputs else ()),
        ]
        now = seen.limit or numbers(words_of(" ".join(filter(None, stated)))).get(flag)
        # Direct buffers may take as much as the heap, unless a flag says otherwise.
        start = now or (0 if least else present_sizes(seen).heap)
        wanted = min(round_up(max(int(sizer.AFTER_DEATH * start), least), 64 * MIB), most)
        known = bool(now or (seen.heap and not least) or (keys and seen.whole_options(keys[0]) is not None))
        # A later list of options outranks an earlier one, so the earlier serves only if the flag is unset.
        usable = (
            key for key in keys[: 1 if now and not seen.limit else 2] if seen.whole_options(key) is not None
        )
        key = next(usable, keys[0] if keys else Key(f"-XX:{flag}=", "size", unit=1, scope="java"))
        key = _list_of_its_own(seen, flag) or key
        options, reason = seen.whole_options(key) if keys else "", f"Raises {flag}."
        reason += _BY_HAND.format(f"put -XX:{flag}={wanted // MIB}m" if known else f"raise -XX:{flag}") * (
            options is None
        )
        value = with_size(options or "", flag, wanted) if keys else spell(key, wanted)
        limit = change(seen, key, "set", value, options or None, reason, known and options is not None)
        return [limit, *more_room(seen, wanted, "The container must hold that beside the heap.")]

    return cure


MORE_DIRECT = more_space("MaxDirectMemorySize")


def fit_limit(seen: Evidence) -> list[Change]:
    """The only smaller sizes that need no bound on the peak: the present ones never start."""
    now, limit, jvm = present_sizes(seen), seen.limit or 0, seen.jvm
    reason = f"The most that is granted is {size(limit)}." if limit else "Ask for no more than is granted."
    key = jvm.container or jvm.heap
    if not (limit and key and (seen.heap or jvm.container)):
        return [change(seen, key, "lower", None, None, reason, False)] if key else []
    if jvm.container:
        container = change(seen, key, "lower", spell(key, limit), None, reason, True)
        heap = min(now.heap, round_down(int(limit * HEAP_SHARE), 16 * MIB))
        return [container, *(_heap(seen, Sizes(heap, limit - heap), "Fits that.") if heap < now.heap else ())]
    limit -= max((seen.container or 0) - now.container, 0)
    if now.overhead > now.heap and limit - now.heap >= _SPARKS_OVERHEAD[0]:
        return as_changes(seen, Sizes(now.heap, limit - now.heap), reason)
    heap = round_down(limit - now.overhead, 64 * MIB)
    return as_changes(seen, Sizes(heap, now.overhead), reason) if 512 * MIB <= heap < now.heap else []


def hold(live: int = 0, outside: int = 0) -> Cure:
    """Room for what the model predicts."""
    return lambda seen: resize(
        seen, Need("estimated", live, 0, seen.jvm.stock_heap * bool(live), outside), "This leaves it room."
    )


def within(limit: int) -> Cure:
    return lambda seen: fit_limit(dataclasses.replace(seen, limit=limit))


def startable(seen: Evidence) -> list[Change]:
    """The heap that was meant, where the JVM would refuse its flags."""
    key = seen.jvm.heap
    options = (key and seen.whole_options(key)) or ""
    meant = [
        parse_size(word[4:], MIB if len(word) < 10 else 1) or 0
        for word in words_of(options)
        if word[:4] in ("-Xmx", "-Xms")
    ]
    if not (key and any(meant)) or (value := with_heap(options, max(meant))) == options:
        return []
    return [change(seen, key, "set", value, options, "The JVM takes these flags.", True)]


def set_heap(seen: Evidence) -> list[Change]:
    """For a JVM with no -Xmx, whose heap may otherwise grow past its container."""
    container = present_sizes(seen).container
    heap = int(min(HEAP_SHARE * container, max(container - sizer.LEAST_ROOM, container / 2)))
    return [*_heap(seen, Sizes(heap, container - heap), "It then fits its container.")]
