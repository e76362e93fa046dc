"""What in a run's name changes from run to run."""

import re
from functools import cache, lru_cache

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_HOUR, _SIXTY = r"(?:[01]\d|2[0-4])", r"[0-5]\d"
_MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|(?:octo|novem|decem)ber|oct|nov|dec)"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,?[-_ ])?"
_ZONE = r"(?: ?[ap]m)?(?:z|[-+_ ]\d\d[-:_]?[03]0|[-_ ]?(?:utc|gmt|[ecmp][sd]t|ces?t|[ijb]st)(?![a-z]))?"
_FRACTION = r"(?:[-._,]\d{3}(?:\d{3}){0,2}(?!\d)|\.\d{1,9})?"
_SECONDS = rf"(?:[-:_.m]?{_SIXTY}(?:\d{{3}}){{0,2}}{_FRACTION})?"
_NO_DATE = rf"(?!{_YEAR}[-_/.]?{_MONTH}[-_/.]?{_DAY})"
_CLOCK = rf"{_NO_DATE}(?:{_HOUR}|\d(?=:))(?:[-:_.h]?{_SIXTY}{_SECONDS}{_ZONE})?"
_DATES = (
    rf"{_YEAR}[-_/.]\d\d?[-_/.]\d\d?",
    rf"{_YEAR}{_MONTH}{_DAY}",
    rf"\d\d?[-_/.]\d\d?[-_/.]{_YEAR}",
    rf"\d\d[-/]{_MONTH}[-/]\d\d|{_MONTH}[-/]{_DAY}[-/]\d\d",
    rf"(?<![a-z]){_WEEKDAY}\d\d?(?:st|nd|rd|th)?[-_ ]?{_MONTH_NAME}[-_, ]*(?:{_YEAR}|\d\d)",
    rf"{_YEAR}[-_ ]?{_MONTH_NAME}(?![a-z])(?:[-_ ]?\d\d?)?",
    rf"(?<![a-z]){_WEEKDAY}{_MONTH_NAME}[-_ ]*"
    rf"(?:\d\d?(?:st|nd|rd|th)?[-_, ]+(?:[\d:]{{8}} \w{{3,5}} )?)?{_YEAR}",
    rf"20[1-4]\d(?:[-_/]?(?:{_MONTH}|w[0-5]\d|q[1-4])|-[0-3]\d\d)",
)
_UUID = r"[\da-f]{8}(?:[-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}"
_START = r"(?:(?<![a-z\d])(?=[\da-z])|(?<!\d)(?=\d)|(?<=[nhy])(?=[-_ ]\d)|(?<=\d)(?=[a-z]))"
"""Where any of them can begin, which saves trying each at every letter."""
_PASSING = re.compile(
    f"{_START}(?:"
    + "|".join(
        (
            r"(?:id=)?\d{7}-\d{12,15}-oozie-\w+-[wcb](?:@\d+)?",
            r"(?<![a-z])(?:application|job|attempt|container)_\d{10,}_\d+",
            r"(?<![a-z])jr_[\da-f]{8,}",
            r"(?<![a-z\d])(?-i:[sj]-[A-Z\d]{12,21})(?![a-z\d])",
            r"(?<![a-z])(?:scheduled|manual|backfill|(?:dataset|asset)_triggered)(?=[-_]{1,2}(?:19|20)\d\d)",
            r"(?<![a-z])(?:d[st]|date|year|month|day|hour|hr|minute|ts)=(?:\d{1,4}(?![-\d]|[_/.]\d)|(?=\d))",
            rf"(?<![\d])(?:{'|'.join(_DATES)})(?:(?:[-_ t/.:]|, | at )?{_CLOCK})?(?!\d)",
            rf"(?<![\d:])\d\d?:{_SIXTY}(?::{_SIXTY}{_FRACTION})?{_ZONE}(?!\d)",
            r"(?<!\d)1[3-9]\d{8}(?:\.\d+|(?:\d{3}){0,3})(?!\d)",
            r"(?<![a-z])(?:attempt|try|retry|rerun|run|build|execution)(?:[-_ ]?(?:id|number|no))?"
            rf"[-_ =:#]{{0,2}}{_NO_DATE}\d+(?: of \d+|/\d+)?(?![a-z\d])",
            r"(?<=[-_ (\[])(?:retry|rerun)(?=\W*$)",
            r"(?:(?<=livy.session)|(?<=livy.batch)|(?<=livy))[-_ ]\d+(?![a-z\d])(?:-[a-z\d]{8}$)?",
            r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?![\d.])",
        )
    )
    + ")",
    re.IGNORECASE,
)
"""Dates, times, attempts and schedulers' IDs of a run."""
_ID = re.compile(
    rf"(?<![a-z\d])(?:{_UUID}|(?=[a-f]*\d)[\da-f]{{7,}}|(?-i:[0-7][\dA-Z]{{25}})|tmp(?=[a-z_]*\d)\w{{8}})"
    r"(?![a-z\d])|\d{6,}",
    re.IGNORECASE,
)
"""Of a run, unless it comes again: then it is a customer's or a pipeline's."""
_OPAQUE = re.compile(rf"(?<![a-z\d])(?:{_UUID}|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{{7,}})(?![a-z\d])", re.I)
_GAP, SLOT = "\0", "\1"
_TOOLS = re.compile(
    r"|py ?spark|spark(?:r|lyr| ?sql|session|context)?|(?:py|databricks)? ?(?:spark)? ?shell|arrow spark|hive"
    r"|zeppelin|livy(?: session| batch)?|remotesparkmagics.*|glue(?:repl)?app|streamjob(?: jar)?|default name"
    r"|queryresult jar|piglatin defaultjobname|spark connect(?: server)?|hive on spark.*|n a"
    r"|thrift jdbc odbc server"
)
_VAGUE = re.compile(
    r"(?:my|test)? ?(?:py)?(?:spark)? ?(?:app|application|job|main|run|script|driver|entrypoint|)(?: py)?"
    r"|python spark sql basic example"
)


@cache
def template_of(name: str) -> tuple[str, tuple[str, ...]]:
    """The name without what surely changes, and with a SLOT for each ID; and those IDs."""
    name = name.replace(_GAP, "").replace(SLOT, "")

    def dropped(match: re.Match[str]) -> str:
        """A part of a hash may look like a date."""
        hashes = (each.span() for each in _OPAQUE.finditer(name))
        inside = any(start <= match.start() < end or start < match.end() < end for start, end in hashes)
        return match[0] if inside and not re.search("[-_]oozie|^jr_", match[0]) else _GAP

    return _with_slots(_PASSING.sub(dropped, name))


@lru_cache(1 << 12)
def _with_slots(name: str) -> tuple[str, tuple[str, ...]]:
    name = _closed(name)
    return _ID.sub(SLOT, name), tuple(_ID.findall(name))


@lru_cache(1 << 12)
def filled(template: str, ids: tuple[str, ...]) -> str:
    """An empty ID is left out."""
    left = iter(ids)
    return _closed(re.sub(SLOT, lambda _: next(left) or _GAP, template))


@lru_cache(1 << 12)
def plain_name(name: str) -> str:
    """Without any ID."""
    template, ids = template_of(name)
    return filled(template, ("",) * len(ids))


def _closed(name: str) -> str:
    """Without its gaps, and the brackets and separators that they leave over."""
    if _GAP in name:
        name = re.sub(rf"{_GAP}(?:[-_ ./:,@#=|]*{_GAP})+", _GAP, name)
        name = re.sub(rf"[(\[{{<'\"] ?{_GAP} ?[)\]}}>'\"]", _GAP, name)
        name = re.sub(rf"^(?:[-_ ./:,|]*{_GAP})+[-_ ./:,|]*|(?:[-_ ./:,@#=|]*{_GAP})+", "", name)
    return " ".join(name.split())


def is_a_tools(name: str) -> bool:
    """Whether it is what a shell or a tool calls everything that it runs."""
    return bool(_TOOLS.fullmatch(_words(name)))


@lru_cache(1 << 12)
def is_vague(name: str) -> bool:
    """Whether many people would give it to a script or an application."""
    return bool(_VAGUE.fullmatch(_words(name)))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.lower()))
