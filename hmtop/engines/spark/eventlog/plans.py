"""A physical plan as a list of operators, and the part of it that one stage ran.

An operator's own text quotes the query's literals and addresses, so only names are taken from it.
"""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field

from hmtop.engines.spark.eventlog.entries import PlanNode
from hmtop.engines.spark.operators import LARGE_LIMIT, MEMORY_SINK
from hmtop.events.stages import Operator

MAX_OPERATORS = 2000
_WRAPPER = re.compile(
    r"WholeStageCodegen|InputAdapter|QueryStage|AdaptiveSparkPlan|ShuffleRead|ColumnarToRow$"
)
_ENDS_A_STAGE = re.compile(r"Exchange|ShuffleMapStage|^Subquery")
_COLUMN = r"(?<![\w'\"-])([A-Za-z_]\w{0,59})#\d"
_KEYS = (
    ("Aggregate", r"keys?=\[(.*?)\], functions"),
    (r"Window\b", r"\], \[([^\[\]]*)\](?:, \[[^\[\]]*\])?$"),
    ("Window", r"windowspecdefinition\(((?:\w+#\d+L?, )*)"),
    ("Exchange", r"partitioning\((.*)"),
    (r"Join|Sort|Dedup|GroupsIn|StateStoreSave", r"\[(.*?)\]"),
)
_JOIN = r"\], (Inner|Cross|(?:Left|Right|Full)(?:Outer|Semi|Anti))\b|Build(?:Left|Right), (\w+)"
_HELD = re.compile(r"peak memory|spill size|data size|memory used by state")
_SHOWN = 4


@dataclass
class Fragment:
    """The operators between two exchanges, which run in one stage."""

    operators: list[tuple[Operator, str]] = field(default_factory=list)
    """Each with the name of the generated code that it is part of, or nothing."""
    scopes: set[str] = field(default_factory=set)
    metrics: set[int] = field(default_factory=set)


_Visit = tuple[PlanNode, int, Fragment, str, tuple[str, ...]]


class Plan:
    def __init__(self, root: PlanNode, values: Mapping[int, int]) -> None:
        """`values` are those of its metrics, by their IDs."""
        self.operators: list[Operator] = []
        self._fragments = [Fragment()]
        waiting: list[_Visit] = [(root, 0, self._fragments[0], "", ())]
        while waiting and len(self.operators) < MAX_OPERATORS:
            waiting += reversed([*self._visit(*waiting.pop(), values)])

    def _visit(
        self,
        node: PlanNode,
        depth: int,
        fragment: Fragment,
        generated: str,
        keys: tuple[str, ...],
        values: Mapping[int, int],
    ) -> Iterator[_Visit]:
        """`keys` are those of the broadcast join that it feeds. Yields the same for what it reads."""
        name = node.node_name.strip()
        fragment.scopes.add(name)
        if _ENDS_A_STAGE.search(name):
            self._fragments.append(fragment := Fragment(scopes={name}))
            generated = ""
        else:  # an exchange's metrics are fed from both of its sides
            fragment.metrics.update(metric.accumulator_id for metric in node.metrics)
        generated = name if "WholeStageCodegen" in name else "" if name == "InputAdapter" else generated
        if not _WRAPPER.search(name):
            operator = _operator(node, depth, len(self.operators), keys, values)
            self.operators.append(operator)
            fragment.operators.append((operator, generated))
            depth, keys = depth + 1, operator.keys if re.search(r"Broadcast\w+Join", name) else ()
        for child in () if name.startswith("Reused") else node.children:
            yield child, depth, fragment, generated, keys

    def part_of(self, scopes: Set[str], metrics: Set[int]) -> list[Operator]:
        """Of the stage whose RDDs have these scopes, and whose finished tasks fed these metrics."""

        def fit(fragment: Fragment) -> tuple[bool, int, int, int]:
            shared = fragment.scopes & scopes
            numbered = sum("WholeStageCodegen (" in name for name in shared)
            unseen = sum("WholeStageCodegen" in name for name in fragment.scopes - scopes)
            return bool(fragment.metrics & metrics), numbered, len(shared), -unseen

        best = max(fits := [fit(fragment) for fragment in self._fragments])
        return [
            operator
            for fragment, fitted in zip(self._fragments, fits, strict=True)
            if fitted == best and any(best[:3])
            for operator, generated in fragment.operators
            if not generated or generated in scopes
        ]


def _operator(
    node: PlanNode, depth: int, line: int, joined: tuple[str, ...], values: Mapping[int, int]
) -> Operator:
    name, text = operator_name(node.node_name), node.simple_string[:2000]
    told = {
        metric.name: values[metric.accumulator_id]
        for metric in node.metrics
        if metric.accumulator_id in values
    }
    broadcast = "BroadcastExchange" in name
    return Operator(
        name,
        depth,
        line,
        joined if broadcast else _keys(name, text),
        _about(name, text),
        rows=told.get("number of output rows"),
        memory=max((value for metric, value in told.items() if _HELD.match(metric)), default=0) or None,
        unfinished=broadcast and not told.get("time to broadcast", told.get("time to build", 0)),
    )


def operator_name(text: str) -> str:
    """A scan's or a command's goes on with a format and a table, or with an address or a query."""
    return (
        match[0] if (match := re.match(r"\w{1,60}(?: [A-Za-z][\w.]{0,59}(?= |$)){0,2}", text)) else "Unknown"
    )


def _keys(name: str, text: str) -> tuple[str, ...]:
    if re.search(r"Broadcast\w*HashJoin", name) and "BuildRight" in text:
        text = text.partition("]")[2]  # those of the side that is held
    found = (re.search(pattern, text) for kind, pattern in _KEYS if re.search(kind, name))
    columns = re.findall(_COLUMN, next((match[1] for match in found if match), ""))
    return tuple(dict.fromkeys(column for column in columns if not column.startswith("_")))[:_SHOWN]


def _about(name: str, text: str) -> str:
    if "Join" in name:
        return (join[1] or join[2]) if (join := re.search(_JOIN, text)) else ""
    if "Write" in name and re.search(r"sources\.MemoryStream\w*Write", text):
        return MEMORY_SINK
    if "TakeOrdered" in name and re.search(r"limit=\d{6}", text):
        return LARGE_LIMIT
    if not re.search(r"Aggregate|Window|Python|InPandas|InArrow|Generate", name):
        return ""
    text = text.partition("functions=")[2] if "Aggregate" in name else text.partition(" ")[2]
    grouped = re.search(r"GroupsIn|MapIn", name)  # its function takes whole frames
    calls = re.findall(
        r"(?:^|\[|, )(?:partial_|merge_|finalmerge_)?([a-z_<][\w>]{1,40})\((?:distinct )?(\w+#)?", text
    )
    named = (
        f"{call}({column[:-1][:60]})" if column and not grouped else call
        for call, column in calls
        if not re.match("cast|specified|window", call)
    )
    return ", ".join([*dict.fromkeys(named)][:_SHOWN])
