"""Whose a class is. Of two fields on the way to an object, the one of higher rank is its holder."""

import functools
import importlib
import importlib.util
import pkgutil
from enum import IntEnum
from fnmatch import fnmatchcase

from hmtop import engines
from hmtop.jvm.packages import JDK_PACKAGES
from hmtop.model.holder_names import BASELINE, USER, FieldRole, HolderNames


class Rank(IntEnum):
    NONE = 0
    """The JDK and libraries. A `HashMap$Node.value` tells nobody what to change."""
    ENGINE = 1
    USER = 2


_LIBRARIES = (
    *("scala.", "kotlin.", "clojure.", "groovy.", "org.python.", "org.jruby.", "py4j.", "net.razorvine."),
    *("com.google.common.", "com.google.gson.", "com.google.protobuf.", "com.google.inject."),
    *("com.github.benmanes.", "org.cache2k.", "org.ehcache.", "net.sf.ehcache.", "net.jodah."),
    *("it.unimi.dsi.", "gnu.trove.", "com.carrotsearch.", "org.eclipse.", "com.koloboke.", "org.agrona."),
    *("org.roaringbitmap.", "cern.colt.", "io.vavr.", "org.jctools.", "com.lmax.", "com.clearspring."),
    *("com.fasterxml.", "org.codehaus.", "org.json.", "org.json4s.", "com.alibaba.fastjson", "org.yaml."),
    *("com.ctc.wstx.", "org.w3c.", "org.xml.", "org.dom4j.", "org.jdom", "org.jsoup.", "org.antlr."),
    *("org.slf4j.", "ch.qos.logback.", "com.codahale.", "org.joda.", "io.netty.", "org.sparkproject."),
    *(
        "com.esotericsoftware.",
        "com.twitter.chill.",
        "org.xerial.",
        "net.jpountz.",
        "io.airlift.",
        "jakarta.",
    ),
    *(f"org.apache.{name}." for name in ("commons", "log4j", "logging", "xerces", "avro", "thrift", "http")),
    *(f"org.apache.{name}." for name in ("htrace", "lucene", "arrow", "datasketches", "mahout.math")),
)


@functools.cache
def tables() -> tuple[HolderNames, ...]:
    """Operators are no engine of their own, so the tables are found by folder."""
    folders = (found.name for found in pkgutil.iter_modules(engines.__path__) if found.ispkg)
    modules = (f"{engines.__name__}.{folder}.holders" for folder in folders)
    return tuple(importlib.import_module(name).NAMES for name in modules if importlib.util.find_spec(name))


@functools.cache
def _prefixes() -> dict[str, tuple[Rank, str]]:
    found = dict.fromkeys(JDK_PACKAGES + _LIBRARIES, (Rank.NONE, BASELINE))
    for names in tables():
        found |= dict.fromkeys(names.packages, (Rank.ENGINE, names.part))
        found |= dict.fromkeys(names.values, (Rank.NONE, names.part))
        found |= dict.fromkeys(names.jobs, (Rank.USER, USER))
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))


def standing(class_name: str) -> tuple[Rank, str]:
    """Its rank, and the part of the model that its fields count towards."""
    if not class_name or class_name.endswith("[]") or "$$Lambda" in class_name:
        return Rank.NONE, BASELINE
    known = next((found for prefix, found in _prefixes().items() if class_name.startswith(prefix)), None)
    if known is None and any(
        f".{library}" in class_name for library in ("com.google.common.", "it.unimi.dsi.")
    ):
        return Rank.NONE, BASELINE  # shaded into a job's jar
    return known or (Rank.USER, USER)


def rank_of(class_name: str) -> Rank:
    return standing(class_name)[0]


def purpose_of(field: str) -> FieldRole | None:
    for names in tables():
        if field.startswith(names.packages):
            for pattern, purpose in names.fields.items():
                if fnmatchcase(field, pattern):
                    return purpose
    return None
