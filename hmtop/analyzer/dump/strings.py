"""The only strings that are read from a dump: the names of threads, and a task's settings."""

import itertools
from collections.abc import Iterable, Iterator

from hmtop.analyzer.dump.graph import ObjectGraph
from hmtop.analyzer.holders.ranks import tables

_MAX_BYTES = 4096
_MAX_SETTINGS = 20_000
_MAX_CANDIDATES = 8
_WAYS_IN_A_MAP = ("map", "table", "first", "next")


def read_strings(graph: ObjectGraph, strings: Iterable[int]) -> dict[int, str]:
    """In the order of the file, since going back in a gzipped one starts it over."""
    arrays = {string: graph.follow(string, "value") or string for string in strings}
    texts = {
        array: graph.values(array, _MAX_BYTES).decode(
            "utf-16-be" if graph.type_of(array) == "char[]" else "latin-1", "replace"
        )
        for array in sorted(set(arrays.values()))
    }
    return {string: texts[array] for string, array in arrays.items()}


def read_properties(graph: ObjectGraph) -> dict[str, str]:
    """They may hold secrets, so only an engine's allow-list may see them."""
    ways = sorted((way for names in tables() for way in names.settings), key=len, reverse=True)
    for class_name, *fields in ways:
        owners = itertools.islice(graph.instances(class_name), _MAX_CANDIDATES)
        candidates = (list(_entries(graph, graph.follow(owner, *fields))) for owner in owners)
        if pairs := max(candidates, key=len, default=None):
            texts = read_strings(graph, itertools.chain(*pairs))
            return {texts[key]: texts[value] for key, value in pairs}
    return {}


def _entries(graph: ObjectGraph, table: int) -> Iterator[tuple[int, int]]:
    """Of a Hashtable, a HashMap or a ConcurrentHashMap of strings."""
    seen, waiting = {0}, [table]
    while waiting and len(seen) < _MAX_SETTINGS:
        if (at := waiting.pop()) in seen:
            continue
        seen.add(at)
        waiting += graph.elements(at, _MAX_SETTINGS)
        waiting += (graph.follow(at, field) for field in _WAYS_IN_A_MAP)
        key, value = graph.follow(at, "key"), graph.follow(at, "value") or graph.follow(at, "val")
        if graph.type_of(key) == graph.type_of(value) == "java.lang.String":
            yield key, value
