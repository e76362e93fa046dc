"""Opening the files that users name."""

import os
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.text import size


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size, so it is read to find out. Asking for more than is there reserves it all.
            stated = os.fstat(file.fileno()).st_size
            data = None if stated > limit else file.read(stated or limit + 1)
    except OSError as error:
        raise HmtopError(path, error.strerror or str(error), "Check the path and its permissions") from error
    if data is None or len(data) > limit:
        raise HmtopError(path, f"larger than the limit of {size(limit)}", "Cut it down to the part you need")
    return data


def read_text(path: Path, limit: int) -> str:
    return read_bytes(path, limit).decode("utf-8-sig", "replace")
