"""A job's stages and the plans that they ran. Only names from its code are here, and no value."""

from msgspec import Struct

from hmtop.events.base import Amount, Record, Time


class Operator(Struct, frozen=True, omit_defaults=True, gc=False):
    """One line of a physical plan, or one step of an RDD's lineage."""

    name: str
    depth: Amount = 0
    line: Amount | None = None
    """Its place in its query's plan."""
    keys: tuple[str, ...] = ()
    """The columns that it groups, joins or partitions by."""
    about: str = ""
    """Its functions, its kind of join or its table."""
    call_site: str = ""
    rows: Amount | None = None
    memory: Amount | None = None
    """The most that its own metrics say that it held or spilled, over all its tasks."""
    unfinished: bool = False
    """It is a broadcast that never reported its size."""

    @property
    def label(self) -> str:
        keys = f"by {', '.join(self.keys)}" if self.keys else ""
        return " ".join(filter(None, (self.name, self.about, keys)))


class Query(Record, frozen=True, tag="query"):
    """One execution of SQL or of a DataFrame, with its final plan. `t` is when it began."""

    job_id: str
    number: Amount
    end: Time | None = None
    failed: bool = False
    title: str = ""
    action: str = ""
    """What the code called, such as `toPandas`."""
    call_site: str = ""
    plan: tuple[Operator, ...] = ()
    """Each operator stands before those that it reads."""
    plan_size: Amount = 0
    """Of the plan's text, which the driver keeps."""


class Stage(Record, frozen=True, tag="stage"):
    """`t` is when it was submitted."""

    job_id: str
    number: Amount
    end: Time | None = None
    query: Amount | None = None
    action: str = ""
    call_site: str = ""
    language: str = ""
    operators: tuple[Operator, ...] = ()
    tasks: Amount = 0
    skew: Amount = 0
    """The largest input of a finished task over the median."""
    results: Amount = 0
    """What its tasks sent to the driver."""
    failed_on: tuple[str, ...] = ()
    """The executors on which one of its tasks ran out of memory, or that were lost while they ran one."""


StageEvent = Query | Stage
