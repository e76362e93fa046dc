"""Profile files: JSON that people can read and edit, with a version."""

import json
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hmtop.errors import HmtopError
from hmtop.inputs.location import Place, locate
from hmtop.inputs.source import decoded
from hmtop.model.profile import Profile
from hmtop.output import write_whole
from hmtop.text import MIB

FORMAT, VERSION = "hmtop-profile", 1
MAX_BYTES = 1 * MIB
MAX_FILES = 10_000
_UNSAVED = ("name", "named")
_REMEDY = "Write one with `hmtop fit`"


def encode_profile(profile: Profile) -> bytes:
    fields = {name: value for name, value in msgspec.to_builtins(profile).items() if name not in _UNSAVED}
    return msgspec.json.format(msgspec.json.encode({"format": FORMAT, "version": VERSION, **fields})) + b"\n"


def write_profile(profile: Profile, path: Path) -> None:
    """Replaces only another profile: `-o *.jsonl` would otherwise destroy a recording."""
    try:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if FORMAT not in decoded(file.read(MAX_BYTES)):
                    raise HmtopError(path, "exists, and is not a profile", "Give -o another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, encode_profile(profile))
    except OSError as error:
        raise HmtopError(path, error.strerror or str(error), "Name a file in a writable folder") from error


def parse_profile(text: str, name: str) -> Profile:
    try:
        fields = json.loads(text)  # people edit these files, and its errors name the line
    except (ValueError, RecursionError) as error:
        raise HmtopError(name, f"not a profile ({error})", _REMEDY) from error
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise HmtopError(name, f'not a profile: it lacks "format": "{FORMAT}"', _REMEDY)
    if (version := fields.pop("version", None)) not in (VERSION, str(VERSION)):
        cause = f"a profile of version {str(version)[:20]}, and this hmtop reads version {VERSION}"
        raise HmtopError(name, cause, "Upgrade hmtop, or fit it again")
    try:
        return replace(msgspec.convert(fields, Profile, strict=False), name=Path(name).name, named=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise HmtopError(name, str(error), "Correct that field, or fit the profile again") from error


def read_profiles(place: Place) -> tuple[Profile, ...]:
    """One file, or every .json and .profile file in a folder."""
    found = locate(place).files()
    named = len(found) == 1 and not found[0].root
    # An archive may wrap the folder in others, and a folder's own subfolders are not read.
    files = [
        file for file in found if not file.root or re.search(r"(?i)\.(?:json|profile)(?:\.\w+)?$", file.name)
    ]
    top = min((file.name.count("/") for file in files), default=0)
    files = [file for file in files if not file.root or file.name.count("/") == top]
    if not files:
        raise HmtopError(place, "no file in this folder ends in .json or .profile", _REMEDY)
    if len(files) > MAX_FILES:
        raise HmtopError(place, f"more than {MAX_FILES:,} profiles", "Use patterns in job_name to merge them")
    return tuple(
        replace(parse_profile(decoded(file.read(MAX_BYTES)), file.name), named=named) for file in files
    )
