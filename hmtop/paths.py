"""Where hmtop's own files are."""

import os
from pathlib import Path


def adapter(name: str) -> Path:
    """A folder of adapters/: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parent
    shipped = package / "_adapters"
    return (shipped if shipped.is_dir() else package.parent / "adapters") / name


def cache() -> Path:
    """Downloads and builds that outlive a run."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hmtop"
