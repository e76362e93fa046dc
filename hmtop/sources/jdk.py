"""The JDK whose tools hmtop runs."""

import os
import shutil
from pathlib import Path

from hmtop.errors import HmtopError


def find_jdk() -> Path:
    """The home of the user's own JDK. Never the task's: its owner chose that path, and we may be root."""
    home = os.environ.get("JAVA_HOME")
    jstat = (home and shutil.which("jstat", path=Path(home, "bin"))) or shutil.which("jstat")
    if not jstat:
        raise HmtopError(
            "Java",
            "there is no JDK in JAVA_HOME or on PATH",
            "Install one (a JRE lacks jstat and attach), or use --source perf, which needs none",
        )
    return Path(jstat).resolve().parents[1]
