"""job.xml and site files, read as Hadoop's Configuration reads them. Only memory settings come out."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.formats.files import read_bytes
from hmtop.model import keys
from hmtop.text import MIB, size

MAX_BYTES = 32 * MIB
"""Of a file and all that it includes. Hive and Pig put whole query plans in job.xml."""
MAX_DEPTH = 32
MAX_TAGS = 1_000_000
MAX_INCLUDES = 64
MAX_NAMESPACE = 200
MAX_SUBSTITUTIONS = 20
MAX_EXPANDED = 65536

Include = Callable[[str], bytes | None]
"""Gives the file that an xi:include names, relative to the first file's folder, or None if there is none."""

JOB_NAME, ATTEMPT = "mapreduce.job.name", "mapreduce.task.attempt.id"
_NEWEST = keys.NEWEST | {"mapred.job.name": JOB_NAME, "mapred.task.id": ATTEMPT}
_VARIABLE = re.compile(r"\$\{([^}$ ]{1,200})\}")
_ENVIRONMENT = re.compile(r"env\.([^:-]+)(?:(:?)-(.*))?")
_CREDENTIAL = re.compile(r"pass|pwd|secret|token|credential|key|auth|private|\bpin\b|_pin|signature", re.I)
_PLAIN_WORDS = re.compile(r"[\w .-]{0,64}")


class JobConf(Struct, frozen=True):
    settings: dict[str, str]
    """Allow-listed, expanded, under the newest names."""
    job_name: str = ""
    attempt: str = ""
    hadoop: int | None = None
    """The major version, where the keys give it away."""
    names: tuple[str, ...] = ()
    """Of every property, as written."""


class _Property(Struct, frozen=True):
    name: str
    value: str
    final: bool = False
    forced: bool = False


def parse_job_xml(
    data: bytes,
    name: str,
    *,
    include: Include | None = None,
    system: Mapping[str, str] = {},
    env: Mapping[str, str] = {},
) -> JobConf:
    configuration = Configuration()
    configuration.load(data, name, include)
    return configuration.job_conf(system, env)


def from_properties(properties: Mapping[str, str]) -> JobConf:
    """For a configuration that comes as names and values, as it does over REST."""
    configuration = Configuration()
    configuration.add(properties)
    return configuration.job_conf()


def load_files(paths: Iterable[Path], defaults: Mapping[str, str] = {}) -> "Configuration":
    configuration = Configuration()
    configuration.add(defaults)
    for path in paths:
        configuration.load(read_bytes(path, MAX_BYTES), str(path), partial(_beside, path))
    return configuration


def _beside(path: Path, href: str) -> bytes | None:
    target = path.parent / href
    return read_bytes(target, MAX_BYTES) if os.path.isfile(target) else None  # noqa: PTH113 (never raises)


class Configuration:
    """Properties from several sources. Later ones win, unless an earlier one is final."""

    def __init__(self) -> None:
        self._properties: list[_Property] = []

    def load(self, data: bytes, name: str, include: Include | None = None) -> None:
        self._properties += _Document(include).read(data, name)

    def add(self, properties: Mapping[str, str]) -> None:
        self._properties += [_Property(name, value) for name, value in properties.items()]

    def set(self, name: str, value: str) -> None:
        """As -D does, which outranks `final`."""
        self._properties.append(_Property(name, value, forced=True))

    def job_conf(self, system: Mapping[str, str] = {}, env: Mapping[str, str] = {}) -> JobConf:
        hadoop = _guess_version({item.name for item in self._properties if not item.forced})
        values = self._values(hadoop)
        variables = _Variables(values, system, env)
        return JobConf(
            keys.allowed({name: variables.setting(name) for name in values if name in keys.KEYS}),
            variables.label(JOB_NAME),
            variables.label(ATTEMPT),
            hadoop,
            tuple(item.name for item in self._properties),
        )

    def value(self, name: str) -> str | None:
        """Any property, expanded. Unlike `job_conf`, this is not safe to show or store."""
        variables = _Variables(self._values(None), {}, {})
        return variables.expanded(name) if name in variables.values else None

    def _values(self, hadoop: int | None) -> dict[str, str]:
        values: dict[str, str] = {}
        final: set[str] = set()
        for item in self._properties:
            name = _NEWEST.get(item.name, item.name)
            key = keys.KEYS.get(name)
            unknown_to_version = hadoop == 1 and key is not None and item.name != keys.name_in(key, 1)
            if item.forced or (item.value and name not in final and not unknown_to_version):
                values[name] = item.value
            if item.final:
                final.add(name)
        return values


class _Document:
    """One file and those that it includes, which share its limits."""

    def __init__(self, include: Include | None) -> None:
        self._fetch = include
        self._bytes = self._includes = 0

    def read(self, data: bytes, name: str, folder: str = "", depth: int = 0) -> Iterator[_Property]:
        self._bytes += len(data)
        if self._bytes > MAX_BYTES:
            raise HmtopError(name, f"larger than the limit of {size(MAX_BYTES)}", "Pass the settings with -D")
        root = _parse(data, name)
        if _tag(root) not in ("configuration", "property"):
            cause = f"not a Hadoop configuration: it starts with <{_tag(root)[:40]}>"
            raise HmtopError(name, cause, "Give a job.xml, a _conf.xml or a site file")
        return self._walk([root], name, folder, depth)

    def _walk(self, elements: Iterable[Element], name: str, folder: str, depth: int) -> Iterator[_Property]:
        if depth > MAX_DEPTH:
            raise HmtopError(name, f"nested over {MAX_DEPTH} deep", "Check whether a file includes itself")
        for element in elements:
            if _tag(element) == "property":
                fields = element.attrib | {_tag(child): child.text or "" for child in element}
                if key := fields.get("name", "").strip():
                    yield _Property(key, fields.get("value", ""), fields.get("final") == "true")
            elif _tag(element) == "include":
                yield from self._include(element, name, folder, depth + 1)
            else:
                yield from self._walk(element, name, folder, depth + 1)

    def _include(self, element: Element, name: str, folder: str, depth: int) -> Iterator[_Property]:
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise HmtopError(name, f"more than {MAX_INCLUDES} includes", "Merge the files")
        href = element.get("href", "")
        path = re.sub(r"^file:(//)?", "", href)
        target = posixpath.join(folder, path)
        data = self._fetch(target) if self._fetch and path and "://" not in path else None
        if data is not None:
            return self.read(data, target, posixpath.dirname(target), depth)
        fallbacks = [child for child in element if _tag(child) == "fallback"]
        if not fallbacks:
            cause = (
                f"cannot read the file {posixpath.basename(path).partition('?')[0][:80]!r} that it includes"
            )
            raise HmtopError(name, cause, "Put that file beside it")
        return self._walk(fallbacks[0], name, folder, depth)


def _parse(data: bytes, name: str) -> Element:
    if data.count(b"<") > MAX_TAGS:
        raise HmtopError(name, f"more than {MAX_TAGS:,} tags", "Give a Hadoop configuration file")
    try:
        _Guard(name).check(data.lstrip())
        return fromstring(data.lstrip())
    except (expat.ExpatError, ParseError, ValueError, LookupError) as error:
        raise HmtopError(name, f"not well-formed XML ({error})", "Check that the file is complete") from error


class _Guard:
    """Refuses what would make a tree far larger than its text. ElementTree's parser has no hooks for that."""

    def __init__(self, name: str) -> None:
        self._name, self._depth = name, 0

    def check(self, data: bytes) -> None:
        parser = expat.ParserCreate()
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._declaration
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.Parse(data, True)

    def _declaration(self, *_: object) -> None:
        cause = "declares an XML entity or attribute list, which is refused"
        raise HmtopError(self._name, cause, "Write the values in place")

    def _start(self, _: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise HmtopError(self._name, f"nested over {MAX_DEPTH} deep", "Give a Hadoop configuration file")
        if any(key.startswith("xmlns") and len(value) > MAX_NAMESPACE for key, value in attributes.items()):
            raise HmtopError(self._name, f"a namespace of over {MAX_NAMESPACE} characters", "Remove it")

    def _end(self, _: str) -> None:
        self._depth -= 1


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _guess_version(names: set[str]) -> int | None:
    """By the defaults that each version writes into every job.xml. A site file has too few to tell."""
    if keys.HEAP_RATIO.name in names:
        return 3
    if {"mapreduce.job.ubertask.maxreduces", "mapreduce.job.speculative.slowtaskthreshold"} <= names:
        return 2
    if keys.FRAMEWORK.name in names or keys.SORT_MB.name in names:
        return None
    return 1 if names & {keys.RECORD_PERCENT.name, "mapred.job.tracker"} else None


class _Variables(Struct, frozen=True):
    """`${...}` expansion that cannot carry a secret into what is kept."""

    values: Mapping[str, str]
    system: Mapping[str, str]
    env: Mapping[str, str]

    def setting(self, name: str) -> str:
        """Outside text gets in only as a valid number or a heap flag."""
        key, raw = keys.KEYS[name], self.values[name]
        if key.type == "name":
            return self.label(name)
        expanded = self.expanded(name)
        return expanded if keys.readable(key, expanded) else raw

    def expanded(self, name: str) -> str:
        return self._expand(self.values[name], self._any_value).strip()

    def label(self, name: str) -> str:
        return self._expand(self.values.get(name, ""), self._plain_value).strip()[: keys.MAX_VALUE]

    def _expand(self, text: str, resolve: Callable[[str], str | None]) -> str:
        for _ in range(MAX_SUBSTITUTIONS):
            match = _VARIABLE.search(text)
            value = resolve(match[1]) if match else None
            if match is None or value is None or len(text) + len(value) > MAX_EXPANDED:
                break
            text = text[: match.start()] + value + text[match.end() :]
        return text

    def _any_value(self, name: str) -> str | None:
        if name not in _NEWEST and _CREDENTIAL.search(name):
            return None
        if match := _ENVIRONMENT.fullmatch(name):
            value = self.env.get(match[1])
            return match[3] if value is None or (match[2] and not value) else value
        return self.system.get(name, self.values.get(_NEWEST.get(name, name)))

    def _plain_value(self, name: str) -> str | None:
        value = None if name.startswith("env.") else self._any_value(name)
        return value if value is not None and _PLAIN_WORDS.fullmatch(value) else None
