"""Which operators a task has, and how large, as far as its log has said."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.events.jvm import LogFact
from hmtop.jvm.arithmetic import round_up
from hmtop.text import MIB

_LARGEST_STRIPE = 256 * MIB
_ROW_GROUP = 128 * MIB


class Operators(Struct, frozen=True):
    listed: bool = False
    """Hive names each operator as it starts, so one that is not named is absent."""
    modern: bool = False
    """Hive 4 or later."""

    hash_limit: int = 0
    """Of all the group-bys that logged theirs."""
    hash_tables: int = 0
    """Group-bys of a Hive that may be too old to log a limit."""
    vector_tables: int = 0
    """Vectorized group-bys that hash. They never log one."""
    hash_entries: int | None = None
    """The most that the hash table held, if Hive gave up on it before it was ever full."""
    flushed: bool = False
    row_containers: int = 0
    windows: int = 0
    top_n: bool = False

    joins: bool = False
    """It keeps a table in memory: a map join or a replicated join."""
    loading: int = 0
    blocking: bool = False
    """The load holds up the task, so the next operator's start is its end."""
    keys: int = 0
    entries: int | None = None
    """None until the tables are known to be whole. 0 if their rows were not counted."""
    table_input: int = 0
    """Bytes of the rows that the tables were made from, where the engine knows."""
    table_bytes: int | None = None
    """At most, by what collections have left since they were whole."""

    orc_sink: bool = False
    sink_files: int = 0
    """Opened by Hive since it named ORC as a format. ORC 1.9 does not log its writers itself."""
    orc_writers: int = 0
    stripes: int = 0
    """Of all those writers together."""
    parquet_files: int = 0
    parquet_writers: int = 0
    """The same files as Parquet itself tells of them, where its log is the task's."""
    row_group: int = 0
    split: int = 0
    """The most of an ORC or Parquet file that is read at once."""

    bag_threshold: int = 0
    """Pig spills its bags when Old holds this much."""
    pig_started: bool = False
    partial_aggregation: bool = False
    child: bool = False
    """Records pass through another process."""

    @property
    def aggregates(self) -> bool:
        return bool(self.hash_limit or self.hash_tables or self.vector_tables)

    @property
    def orc(self) -> int:
        return self.orc_writers or self.sink_files

    @property
    def parquet(self) -> int:
        return max(self.parquet_files, self.parquet_writers)

    @property
    def writers(self) -> int:
        return self.orc + self.parquet

    @property
    def loaded(self) -> bool:
        return self.entries is not None and not self.loading

    def tables(self) -> "Operators":
        """What a later task finds of it in a cache."""
        kept = ("joins", "keys", "entries", "table_input", "table_bytes")
        return Operators(**{name: getattr(self, name) for name in kept})

    def whole(self) -> "Operators":
        """Once records have come out, whatever tables they were joined with are loaded."""
        return replace(self, loading=0, blocking=False, entries=self.entries or 0) if self.joins else self


def fold(state: Operators, fact: LogFact) -> Operators:
    """Any other fact leaves it as it is."""
    if "modern" in fact.values:
        if fact.code == "group_by" and not state.listed:
            fact = replace(fact, code="operator")  # a reducer's first operator gets its rows sorted
        state = state.whole() if state.blocking else state
        state = replace(state, listed=True, modern=bool(fact.values["modern"]))
    for changes in (_aggregation, _tables, _files, _others):
        if changed := changes(state, fact.code, fact.values):
            return replace(state, **changed)
    return state


_Changes = dict[str, int | None]


def _aggregation(state: Operators, code: str, values: dict[str, int]) -> _Changes:
    match code:
        case "group_by":
            return {"hash_tables": state.hash_tables + 1}
        case "vector_group_by":
            return {"vector_tables": state.vector_tables + 1}
        case "no_hash":
            return {"vector_tables": max(state.vector_tables - 1, 0)}
        case "hash_limit":
            return {"hash_limit": state.hash_limit + values.get("bytes", 0), "hash_tables": 0}
        case "hash_flush":
            return {"flushed": True}
        case "hash_disabled" if not state.flushed:
            return {"hash_entries": (state.hash_entries or 0) + values.get("entries", 0)}
    return {}


def _tables(state: Operators, code: str, values: dict[str, int]) -> _Changes:
    match code:
        case "map_join":
            return {"joins": True}
        case "table_file":
            return {"joins": True, "loading": 1, "blocking": True, "table_bytes": None}
        case "table_loading":
            keys = state.keys + values.get("keys", 0)
            return {"joins": True, "loading": state.loading + 1, "keys": keys, "table_bytes": None}
        case "table_loaded":
            entries = (state.entries or 0) + values.get("entries", 0)
            return {"loading": max(state.loading - 1, 0), "entries": entries}
    return {}


def _files(state: Operators, code: str, values: dict[str, int]) -> _Changes:
    size = values.get("bytes", 0)
    match code:
        case "orc_writer":
            return {"orc_writers": state.orc_writers + 1, "stripes": state.stripes + size}
        case "sink_file" if state.orc_sink:
            return {"sink_files": state.sink_files + 1}
        case "parquet_file":
            return {"parquet_files": state.parquet_files + 1}
        case "parquet_writer":
            return {"parquet_writers": state.parquet_writers + 1, "row_group": max(state.row_group, size)}
        case "file_reader" if size:
            return {"split": max(state.split, min(round_up(size, 4 * MIB), _LARGEST_STRIPE))}
        case "file_reader":
            return {"split": state.split or _ROW_GROUP}
    return {}


def _others(state: Operators, code: str, values: dict[str, int]) -> _Changes:
    match code:
        case "row_container":
            return {
                "row_containers": state.row_containers + 1,
                "windows": state.windows + values.get("window", 0),
            }
        case "bag_threshold":
            return {code: values.get("bytes", 0)}
        case "orc_sink" | "top_n" | "pig_started" | "partial_aggregation" | "child":
            return {code: True}
    return {}
