"""The commands that the docs show, run for real. `python -m tests.docs` writes their output into the pages.

In a `console` block, `$ ` starts a command, which runs in the checkout. A line of `…` stands for any lines.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.generated_pages import GENERATED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"(?ms)^```console\n(.*?)^```")
_EXAMPLE = re.compile(r"(?ms)^\$ ((?:[^\n]*<<'END'\n.*?^END)|(?:[^\n]*\\\n)*[^\n]*)\n(.*?)(?=^\$ |\Z)")


def examples(page):
    """Each command, with the output that the page shows."""
    return [example for block in _BLOCK.findall(page.read_text()) for example in _EXAMPLE.findall(block)]


def run(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TZ": "UTC", "COLUMNS": "110", "HADOOP_CONF_DIR": ""}
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(["bash", "-c", command], cwd=ROOT, env=environment, text=True, **options).stdout


def shows(shown, printed):
    lines = (r"(?:.*\n)*?" if line.strip() == "…" else re.escape(line) for line in shown.splitlines(True))
    return bool(re.fullmatch("".join(lines).rstrip("\\\n") + r"\n*", printed))


def _refreshed(example):
    command, shown = example.groups()
    printed = run(command)
    return example[0] if shows(shown, printed) else f"$ {command}\n{printed}"


if __name__ == "__main__":
    for name, generate in GENERATED.items():
        (ROOT / "docs" / name).write_text(generate())
    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else PAGES:
        text = _BLOCK.sub(
            lambda block: f"```console\n{_EXAMPLE.sub(_refreshed, block[1])}```", page.read_text()
        )
        page.write_text(text)
