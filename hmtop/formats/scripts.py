"""The settings on a command line, or in a shell script that submits a job. Nothing is run.

A script's own variables are filled in, unless a branch sets them. One that submits several jobs with
different settings is refused.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hmtop.errors import HmtopError
from hmtop.text import warn

PROPERTIES_FILE = "--properties-file"
_OPTIONS = {
    "master": "spark.master",
    "deploymode": "spark.submit.deployMode",
    "specmode": "spark.submit.deployMode",
    "propertiesfile": PROPERTIES_FILE,
    "numexecutors": "spark.executor.instances",
    "executorinstances": "spark.executor.instances",
    "specmemoryoverheadfactor": "spark.kubernetes.memoryOverheadFactor",
    **{
        side + field.lower().replace("extra", ""): f"spark.{side}.{field}"
        for side in ("driver", "executor")
        for field in ("memory", "cores", "memoryOverhead", "extraJavaOptions")
    },
}
"""spark-submit's, and the fields that stand for them in an operator's YAML or a service's JSON."""
_DEFINES = ("--conf", "-c", "--hiveconf", "-hiveconf", "-D")
_WORD = re.compile(r"""(?:\\.|[^\s"'#;&|]|"(?:[^"\\]|\\.)*+"|'[^']*+'|(?<=\S)#)++|#.*|[;&|\n]""")
_ASSIGNED = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_BEFORE_ASSIGNMENT = {"export", "local", "readonly", "declare", "then", "else", "do"}
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-=]([^}]*)|\[[@*]\])?\})")
_MAX_EXPANDED = 1 << 20


def setting_of(field: str, parent: str = "") -> str | None:
    """For `--executor-memory`, `executorMemory`, or `memory` under `executor`."""
    field = re.sub(r"[-_]", "", field).lower()
    return _OPTIONS.get(parent + field) or _OPTIONS.get(field)


def settings_in(script: str, name: str) -> dict[str, str]:
    found: dict[str, str] = {}
    submitted = None
    for words in _commands(script, name):
        stated = dict(in_words(words))
        if any(re.search(r"spark\d?-submit$", word) for word in words):
            if stated and submitted not in (None, stated):
                raise HmtopError(name, "it submits several jobs with different settings", "Keep one of them")
            submitted = stated or submitted
            for before, word in pairwise(words[:-1]):
                if re.fullmatch(r"\$\{?[A-Za-z]\w*\W*", word) and (before == "--conf" or before[:1] != "-"):
                    warn(f"{name}: whatever {word} sets is unknown, and is left out")
        found |= stated
    return found


def in_words(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Of two for one key the later counts, and an option of its own outranks --conf, as in spark-submit."""
    own = []
    spark = any(re.search(r"spark\d?-submit$", word) for word in words)
    # After a setting's name, -D is part of its value.
    hadoop = not spark and not re.match(r"(?i)set$|\w+\.\w[\w.]*(?:=|$)", "".join(words[:1]))
    for word, following in pairwise([*words, ""]):
        option, equals, value = word.partition("=")
        value = value if equals and word.startswith("--") else following
        if word.startswith("-D") and equals and hadoop:
            yield option[2:], word.partition("=")[2]
        elif option in _DEFINES and re.match(r"[\w-]+\.[\w.-]+=", value):
            yield value.partition("=")[::2]
        elif option == "--properties":  # gcloud's list
            yield from re.findall(r"([\w.-]+)=([^,]*)", value)
        elif word.startswith("--") and (setting := setting_of(option)):
            own.append((setting, value))
        elif spark and not word.startswith("-") and re.fullmatch(r"[^-].*\.(?:jar|py|R)", following):
            break  # the rest is the application's own
    yield from own


def _commands(script: str, name: str) -> Iterator[list[str]]:
    """Each one's words, with the script's own variables filled in."""
    variables: dict[str, str] = {}
    room = _MAX_EXPANDED

    def expand(match: re.Match[str]) -> str:
        nonlocal room
        value = variables.get(match[1] or match[2]) or match[3] or match[0]
        if (room := room - len(value)) < 0:
            raise HmtopError(name, "its variables expand without end", "Write the values in place")
        return value

    # An array is read as a string, and a line may have lost its backslash or gained a space after it.
    script = re.sub(r"(?m)^([ \t]*\w+\+?)=\(([^()]*)\)", r"\1='\2'", script)
    script = re.sub(r"(?m)^[ \t]*(\w+)\+=([\"'])", r"\1=\2$\1 ", script)
    script = re.sub(r"\\[ \t]*\n|\n(?=[ \t]*--\w)", " ", script)
    words: list[str] = []
    branches = 0
    for word in _WORD.findall(script + "\n"):
        if word in ";&|\n":
            branches += (words[:1] in (["if"], ["case"])) - (words[:1] in (["fi"], ["esac"]))
            yield words
            words = []
        elif (assigned := _ASSIGNED.fullmatch(word)) and _BEFORE_ASSIGNMENT.issuperset(words):
            value = _VARIABLE.sub(expand, re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", assigned[2]))
            # What a branch sets is unknown, since nothing is run.
            variables[assigned[1]] = f"${assigned[1]}" if branches else value
        elif not word.startswith("#"):
            filled = _VARIABLE.sub(expand, word.strip('"') if "[@]" in word else word)
            pieces = _WORD.findall(filled.replace("\n", " "))
            words += [re.sub(r"""(?s)(["'])(.*?)\1""", r"\2", piece) for piece in pieces]
