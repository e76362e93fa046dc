"""Files that real runs of Spark wrote, and hmtop's answers about them."""

import json
from pathlib import Path

import zstandard
from click.testing import CliRunner

from hmtop.cli import hmtop

FIXTURES = Path(__file__).parent / "fixtures"


def run(*args):
    return CliRunner().invoke(hmtop, [*map(str, args)], catch_exceptions=False)


def answer(*args):
    return json.loads(run(*args, "--json").stdout)


def text_of(name):
    with zstandard.open(FIXTURES / f"{name}.zstd") as packed:
        return packed.read()


def events_of(name):
    return [json.loads(line) for line in text_of(name).splitlines()]


def written(folder, events):
    path = folder / "app-20261229053437-0000"
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return path
