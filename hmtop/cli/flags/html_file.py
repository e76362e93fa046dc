"""The file that --html names."""

from pathlib import Path

from hmtop.errors import HmtopError


def refuse_to_replace_other_files(path: Path) -> None:
    """`--html *.jsonl` would otherwise write the page over the first trace."""
    if path.suffix.lower() not in (".html", ".htm") and path.is_file() and path.stat().st_size:
        raise HmtopError(path, "exists, and is not named like a page", "Give --html a name ending in .html")


def write_page(path: Path, page: str) -> None:
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise HmtopError(path, error.strerror or str(error), "Name a file in a writable folder") from error
