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
_GC_LOG = re.compile(r"-Xloggc:(.+)|-Xlog:gc[^:]*:(?:file=)?\"?([^:\"]+)")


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
        found = [match[1] or match[2] for match in map(_GC_LOG.match, self.options) if match]
        files = [path for path in found if path not in ("stdout", "stderr") and "%t" not in path]
        legacy = any(option.startswith("-Xloggc:") for option in self.options)
        return files[-1].replace("%p", f"pid{pid}" if legacy else str(pid)) if files else None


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
