"""The file that --html names."""

from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.output import write_whole


def refuse_to_replace_other_files(path: Path) -> None:
    """`--html *.jsonl` would otherwise write the page over the first trace."""
    if path.suffix.lower() not in (".html", ".htm") and path.is_file() and path.stat().st_size:
        raise HmtopError(path, "exists, and is not named like a page", "Give --html a name ending in .html")


def write_page(path: Path, page: str) -> None:
    write_whole(path, page.encode("utf-8", "replace"))
