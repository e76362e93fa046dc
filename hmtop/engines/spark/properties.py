"""spark-defaults.conf, and the other Java properties files that hold Spark's settings."""

import re

import javaproperties

from hmtop.errors import HmtopError

_SETTING = re.compile(r"^[ \t]*#?[ \t]*(?:--conf[ =])?spark\.\w", re.MULTILINE | re.IGNORECASE)
_REMARKS = re.compile(r"(?:[ \t]*(?:[#!].*)?\n)*+")
_PASTED = re.compile(r"^[ \t]*--conf[ =][ \t]*([\"']?)(.*?)\1[ \t\\]*$", re.MULTILINE)


def parse_properties(data: bytes, name: str) -> dict[str, str] | None:
    """None for a file of another kind. Lines may also be `--conf KEY=VALUE`, as pasted from a script."""
    text = "\n".join(data.decode("utf-8-sig", "replace").splitlines()) + "\n"
    only_remarks = name.endswith((".conf", ".properties")) and _REMARKS.fullmatch(text)
    if text.lstrip().startswith("<") or not (only_remarks or _SETTING.search(text)):
        return None
    try:
        found = javaproperties.loads(_PASTED.sub(r"\2", text))
    except ValueError:
        raise HmtopError(name, "a \\u in it starts no Unicode escape", "Write each backslash twice") from None
    return {key: value.strip() for key, value in found.items()}
