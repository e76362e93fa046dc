"""Telling an OutOfMemoryError that this JVM threw from a mere mention of one.

`out-of-memory` needs an error that this JVM threw: at the head of a stack trace or a cause, at the end of a
warning, or in the JVM's own last words. A flag such as `-XX:+HeapDumpOnOutOfMemoryError`, a record that
mentions the error, and a master's or client's report of another JVM's error do not count.

An engine's own guard counts too, such as Hive's for a map join's table, where the attempt then fails.
"""

import re

from hmtop.jvm.errors import NAME, message_of

HALTING = "Halting due to Out Of Memory Error..."
"""YARN's last words on stderr, which may be all that a full heap lets it print."""
QUOTING = "Last 4096 bytes of "
"""In a master's or client's log, what follows is another container's stderr."""
FROM_PYTHON = "py4j.protocol.Py4JJavaError"
"""A Python driver prints what its JVM threw, which is no part of the entry before it."""


_FROM_THE_JVM = r'(?:Exception in thread ".*"|Exception:|Terminating due to|Aborting due to|#) $'
_IN_A_TRACE = r"(?:Caused by: |Suppressed: |: )?(?:[\w.$]+(?:Exception|Error): )*$"
"""Py4J puts a bare colon before the error."""
_OF_AN_EXECUTOR = r"Lost task \S+ in stage \S+ \(TID \d++(?!\)? ?[(,] ?\S+ executor driver\)|, localhost\))"

_FRAME = r"at (?:[\w.@$-]{0,100}/){0,2}([\w.$<>]{1,300}\([\w.$: -]{0,100}\))"


def announced(line: str) -> bool:
    """Whether the JVM itself printed the error, for a thread that died of it or on its way out."""
    return line == HALTING or (NAME in line and bool(re.match(_FROM_THE_JVM, line.partition(NAME)[0])))


def reports_another(line: str) -> bool:
    """Whether a Spark driver tells of an executor's failure. The causes that follow are that executor's."""
    return "Lost task " in line and bool(re.search(_OF_AN_EXECUTOR, line))


def in_trace(line: str) -> bool:
    """Whether the error heads a stack trace or one of its causes."""
    before, found, after = line.partition(NAME)
    if not found or after[:1] not in ("", ":") or "RemoteException" in before:
        return False
    return bool(re.match(_IN_A_TRACE, before)) or _glued(line)


def in_message(level: str, message: str) -> bool:
    """Whether a warning or worse ends in the error, as `Error running child : …` does."""
    before, _, after = message.partition(NAME)
    serious = level in ("WARN", "ERROR", "FATAL")
    ends_in_it = before.endswith(": ") or _glued(message)
    return serious and ends_in_it and after[:1] in ("", ":") and "RemoteException" not in before


def _glued(line: str) -> bool:
    """Whether it was printed straight after other words, with no space or line end between."""
    last = line.partition(NAME)[0][-1:]
    return (last.isalnum() or last in (":", ".", "]")) and bool(message_of(line))


def frame_of(line: str) -> str | None:
    """`pkg.Class.method(File.java:12)`, without the module."""
    match = re.match(_FRAME, line, re.ASCII)
    return match[1] if match else None
