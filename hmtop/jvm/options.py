"""Changing one flag among a JVM's options, and keeping all the others."""

import re

from hmtop.jvm.flags import numbers
from hmtop.redaction import REDACTED
from hmtop.text import MIB

_WORD = re.compile(r"""(?:[^\s"']|"[^"]{0,1000}"|'[^']{0,1000}')+|\S+""")
_HARMLESS = (
    r"-XX:[+-]\w+|-XX:\w+=[\d.]+[kKmMgG]?|-X(?:m[xsn]|ss)[\d.]+\w?|-server|-[ed]a|-verbose:\w+"
    r"|-D[\w.]+=(?:true|false)|-Dfile\.encoding=[\w-]{1,12}|--add-(?:opens|exports)=[\w./]+=ALL-UNNAMED"
    # Spark 4 adds these to every job's.
    r"|--add-modules=jdk\.[a-z.]+|--enable-native-access=ALL-UNNAMED|--sun-misc-unsafe-memory-access=allow"
    r"|-Dio\.netty\.[\w.]+=(?:pooled|NONE)"
)
ON_ERROR = "-XX:OnOutOfMemoryError"
_MAXIMUM = ("-Xmx", "-XX:MaxHeapSize=")


def words_of(options: str) -> list[str]:
    """Each as it was typed, with its quotes."""
    return _WORD.findall(options)


def without_secrets(options: str) -> str:
    """All of them, if their form alone shows that they hold none: switches, numbers and modules."""
    if len(options) < 4000 and all(re.fullmatch(_HARMLESS, word, re.ASCII) for word in words_of(options)):
        return options
    return f"{REDACTED} {ON_ERROR}" if ON_ERROR in options else REDACTED


def with_heap(options: str, xmx: int) -> str:
    """Besides the maximum, it changes only the sizes that the JVM would refuse in such a heap."""
    kept = [_fitted(word, xmx) for word in words_of(options) if not word.startswith(_MAXIMUM)]
    return " ".join([f"-Xmx{xmx // MIB}m", *kept])


def _fitted(word: str, xmx: int) -> str:
    stated, name = numbers([word]), re.match(r"-Xm[sn]|-XX:\w+=", word)
    young = max(stated.get("NewSize", 0), stated.get("MaxNewSize", 0))
    unreadable = word.startswith(("-Xms", "-Xmn")) and not stated
    if name and (young > xmx // 2 or (unreadable and name[0] == "-Xmn")):
        return f"{name[0]}{xmx // 3 // MIB}m"
    if name and (stated.get("InitialHeapSize", 0) > xmx or unreadable):
        return f"{name[0]}{xmx // MIB}m"
    return word


def with_size(options: str, name: str, nbytes: int) -> str:
    """`name` is that of an -XX flag."""
    kept = [word for word in words_of(options) if not word.startswith(f"-XX:{name}=")]
    return " ".join([*kept, f"-XX:{name}={nbytes // MIB}m"])
