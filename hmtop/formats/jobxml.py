"""job.xml and site files, read as Hadoop's Configuration reads them. Only memory settings come out."""

import posixpath
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.inputs.source import decoded
from hmtop.model.key import MAX_VALUE, Keys, readable
from hmtop.redaction import is_secret, redact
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

_VARIABLE = re.compile(r"\$\{([^}$ ]{1,200})\}")
_ENVIRONMENT = re.compile(r"env\.([^:-]+)(?:(:?)-(.*))?")
_SERVERS_OWN = (
    *("yarn.scheduler.", "yarn.resourcemanager.scheduler.", "yarn.resource-types."),
    *("yarn.nodemanager.vmem-", "yarn.nodemanager.pmem-"),
)
_PLAIN_WORDS = re.compile(r"[\w .-]{0,64}")


class _Property(Struct, frozen=True):
    name: str
    value: str
    final: bool = False
    forced: bool = False


def clients_default(name: str, source: str) -> bool:
    """A job's settings repeat all the client's defaults, even of what only YARN's servers read.

    `source` is the first file that the value came from.
    """
    return name.startswith(_SERVERS_OWN) and source.strip().endswith("-default.xml")


class Configuration:
    """Properties from several sources. Later ones win, unless an earlier one is final."""

    def __init__(self) -> None:
        self._properties: list[_Property] = []
        self.origins: dict[str, str] = {}
        """The file of each property that came from anything but XML."""

    def load(self, data: bytes, name: str, include: Include | None = None) -> None:
        self._properties += _Document(include).read(data, name)

    def add(self, properties: Mapping[str, str], origin: str = "") -> None:
        self.origins |= dict.fromkeys(properties, origin)
        self._properties += [_Property(name, value) for name, value in properties.items()]

    def set(self, name: str, value: str) -> None:
        """As -D does, which outranks `final`."""
        self._properties.append(_Property(name, value, forced=True))

    def names(self) -> list[str]:
        """Of every property but those of -D, as written."""
        return [item.name for item in self._properties if not item.forced]

    def everything(self) -> dict[str, str]:
        """Every property, as written. This is not safe to show or store."""
        return dict(self.resolve(Keys()).values)

    def value(self, name: str) -> str | None:
        """Any property, expanded. This is not safe to show or store."""
        resolved = self.resolve(Keys())
        return resolved.expanded(name) if name in resolved.values else None

    def resolve(
        self,
        keys: Keys,
        aliases: Mapping[str, str] = {},
        ignored: Container[str] = (),
        system: Mapping[str, str] = {},
        env: Mapping[str, str] = {},
    ) -> "Resolved":
        """`aliases` are the old names of what is no key. `ignored` names count only with -D."""
        newest, values, final = {**keys.newest, **aliases}, {}, set()
        for item in self._properties:
            name = newest.get(item.name, item.name)
            if item.forced or (item.value and name not in final and item.name not in ignored):
                values[name] = item.value
            if item.final:
                final.add(name)
        return Resolved(keys, newest, values, system, env)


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
                key = fields.get("name", "").strip()
                source = next((child.text or "" for child in element if _tag(child) == "source"), "")
                if key:
                    # An empty value counts as none.
                    value = "" if clients_default(key, source) else fields.get("value", "")
                    yield _Property(key, value, fields.get("final") == "true")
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
    # As copied from a web page, it may have a title, hard spaces, and properties with nothing around them.
    text = "<" + decoded(data).replace("\xa0", " ").partition("<")[2]
    text = f"<configuration>{text}</configuration>" if text.startswith("<property") else text
    try:
        _Guard(name).check(text)
        return fromstring(text)
    except (expat.ExpatError, ParseError, ValueError, LookupError) as error:
        raise HmtopError(name, f"not well-formed XML ({error})", "Check that the file is complete") from error


class _Guard:
    """Refuses what would make a tree far larger than its text. ElementTree's parser has no hooks for that."""

    def __init__(self, name: str) -> None:
        self._name, self._depth = name, 0

    def check(self, text: str) -> None:
        parser = expat.ParserCreate()
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._declaration
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.Parse(text, True)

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


class Resolved(Struct, frozen=True):
    """`${...}` expansion that cannot carry a secret into what is kept."""

    keys: Keys
    newest: Mapping[str, str]
    values: Mapping[str, str]
    system: Mapping[str, str]
    env: Mapping[str, str]

    def settings(self) -> dict[str, str]:
        """Allow-listed, expanded, under the newest names."""
        return self.keys.allowed({name: self._setting(name) for name in self.values if name in self.keys})

    def _setting(self, name: str) -> str:
        """Outside text gets in only as a valid number or a heap flag."""
        key, raw = self.keys[name], self.values[name]
        if key.type == "name":
            return self.label(name)
        expanded = self.expanded(name)
        return expanded if readable(key, expanded) else raw

    def expanded(self, name: str) -> str:
        return self._expand(self.values[name], self._any_value).strip()

    def label(self, name: str) -> str:
        return redact(self._expand(self.values.get(name, ""), self._plain_value).strip())[:MAX_VALUE]

    def _expand(self, text: str, resolve: Callable[[str], str | None]) -> str:
        for _ in range(MAX_SUBSTITUTIONS):
            match = _VARIABLE.search(text)
            value = resolve(match[1]) if match else None
            if match is None or value is None or len(text) + len(value) > MAX_EXPANDED:
                break
            text = text[: match.start()] + value + text[match.end() :]
        return text

    def _any_value(self, name: str) -> str | None:
        if name not in self.newest and is_secret(name):
            return None
        if match := _ENVIRONMENT.fullmatch(name):
            value = self.env.get(match[1])
            return match[3] if value is None or (match[2] and not value) else value
        return self.system.get(name, self.values.get(self.newest.get(name, name)))

    def _plain_value(self, name: str) -> str | None:
        value = None if name.startswith("env.") else self._any_value(name)
        return value if value is not None and _PLAIN_WORDS.fullmatch(value) else None
