"""What a Java command line says about the JVM: its main class, its options and where it logs."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

_TAKE_A_VALUE = frozenset(
    {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--patch-module"}
    | {"--add-modules", "--add-opens", "--add-exports", "--add-reads", "--limit-modules", "--source"}
    | {"--enable-native-access"}
)
_GC_LOG = re.compile(r'-Xloggc:(.+)|-Xlog:([^:]*):(?:file=)?(?:"([^"]+)"|([^:]+))')
_GC_SELECTOR = re.compile(r"(?:^|,)(?:gc\*?|all)(?:=(?:info|debug|trace))?(?:,|$)|^$", re.I)
_PLACEHOLDERS = {"%p": r"(?:pid)?\d+", "%t": r"[\d_-]+", "%hn": r"[^/]+"}


class JavaCommand(NamedTuple):
    options: Sequence[str]
    """The JVM's own. They may hold secrets, as may the arguments."""
    main_class: str
    arguments: Sequence[str]

    @property
    def properties(self) -> dict[str, str]:
        return _definitions(option[2:] for option in self.options if option.startswith("-D"))

    @property
    def job_properties(self) -> dict[str, str]:
        """Hadoop's generic `-D key=value` options, which follow the main class."""
        words = self.arguments
        spaced = [value for flag, value in pairwise(words) if flag == "-D"]
        return _definitions([*spaced, *(word[2:] for word in words if word.startswith("-D"))])

    @property
    def log_dir(self) -> str | None:
        return self.properties.get("yarn.app.container.log.dir")

    def gc_log(self, pid: int) -> str | None:
        """The likeliest path. `is_gc_log` tells the real one among the files that the JVM has open."""
        legacy = any(option.startswith("-Xloggc:") for option in self.options)
        name = self._gc_log_name()
        return name and name.replace("%p", f"pid{pid}" if legacy else str(pid))

    def is_gc_log(self, path: str) -> bool:
        """Releases differ in what they put for %p, %t is the time, and Java 8 numbers rotated files."""
        pattern = re.escape((self._gc_log_name() or "").rpartition("/")[2])
        for placeholder, value in _PLACEHOLDERS.items():
            pattern = pattern.replace(placeholder, value, 1)
        return bool(pattern and re.fullmatch(rf"{pattern}(?:\.\d+\.current)?", path.rpartition("/")[2]))

    def _gc_log_name(self) -> str | None:
        matches = filter(None, map(_GC_LOG.match, self.options))
        found = [m[1] or m[3] or m[4] for m in matches if m[1] or _GC_SELECTOR.search(m[2])]
        return next((path for path in reversed(found) if path not in ("stdout", "stderr")), None)


def parse_command(words: Sequence[str]) -> JavaCommand:
    """`words` are those after `java`."""
    index = 0
    while index < len(words) and words[index].startswith(("-", "@")):
        if words[index] in ("-jar", "-m", "--module"):
            name = words[index + 1].rpartition("/")[2] if index + 1 < len(words) else ""
            return JavaCommand(words[:index], name, words[index + 2 :])
        index += 2 if words[index] in _TAKE_A_VALUE else 1
    name = words[index] if index < len(words) else ""
    # Anything else is the value of an option that we do not know, and could be a secret.
    is_class = re.fullmatch(r"[\w$.]{1,300}", name)
    return JavaCommand(words[:index], name if is_class else "", words[index + 1 :])


def _definitions(pairs: Iterable[str]) -> dict[str, str]:
    return {key: value for key, equals, value in (pair.partition("=") for pair in pairs) if equals}
