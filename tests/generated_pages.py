"""The pages of the manual that are written from the code. `make docs` writes them."""

import inspect
import re
from collections import Counter

import click

from hmtop.cli import hmtop
from hmtop.diagnosis import catalogue, glossary
from hmtop.diagnosis.finding_codes import FINDINGS

_ABOUT_CAUSES = """# Causes

Every command uses these names, and `hmtop explain --cause NAME` prints one entry. `make docs` writes this
page from the rules."""
_ABOUT_FINDINGS = """## Findings

`predict`, `advise` and `fleet` also print these as causes."""
_ABOUT_COMMANDS = """# Commands

`make docs` writes this page from the commands. `hmtop COMMAND --help` adds examples. See also
[locations](inputs.md) and [exit codes](output.md)."""
_SHARED_FROM = 3
"""An option that so many commands have is described once."""
_ENGINES = {"": "Any engine", "spark": "Spark", "mapreduce": "MapReduce"}


def _cause(entry):
    return f"### `{entry.cause}`\n\n{entry.meaning}\n*Evidence:* {entry.evidence}\n*Cures:* {entry.cures}"


def _finding(codes, entries):
    entry = entries[codes[0]]
    return f"- {', '.join(f'`{code}`' for code in codes)}: {entry.meaning} {entry.cures}"


def causes():
    entries, parts = glossary.entries(), [_ABOUT_CAUSES]
    for engine in dict.fromkeys([*_ENGINES, *sorted(rule.engine for rule in catalogue.rules())]):
        parts.append(f"## {_ENGINES.get(engine, engine.title())}")
        names = sorted(rule.name for rule in catalogue.rules() if rule.engine == engine)
        parts += [_cause(entries[name]) for name in names]
    parts.append(_ABOUT_FINDINGS)
    for evidence, group in FINDINGS.items():
        parts += [
            f"*Evidence:* {evidence}",
            "\n".join(_finding(each.codes.split(), entries) for each in group),
        ]
    return "\n\n".join(parts) + "\n"


def _contexts(command, name, parent=None):
    yield (context := click.Context(command, parent, name))
    for each in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _contexts(command.get_command(context, each), each, context)


def _options(context):
    options = (each for each in context.command.params if isinstance(each, click.Option))
    records = filter(None, (option.get_help_record(context) for option in options))
    return [(flags, re.sub(r"\s+\[[^]]*[<>]=[^]]*\]$", "", text)) for flags, text in records]


def _described(options):
    return "\n".join(f"- `{flags}`: {' '.join(text.split())}" for flags, text in options)


def _command(context, shared):
    command, options = context.command, _options(context)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    others = ", ".join(f"`{option[0].split()[0].rstrip(',')}`" for option in options if option in shared)
    parts = [
        f"## {context.command_path}",
        f"`{usage}`" * (usage != f"{context.command_path} [OPTIONS]"),
        inspect.cleandoc(command.help).replace("\b\n", ""),
        _described(option for option in options if option not in shared),
        others and f"[Shared options](#shared-options): {others}.",
    ]
    return "\n\n".join(filter(None, parts))


def commands():
    contexts = list(_contexts(hmtop, "hmtop"))
    counts = Counter(option for context in contexts for option in _options(context))
    shared = [option for option, count in counts.items() if count >= _SHARED_FROM]
    parts = [_ABOUT_COMMANDS, *(_command(context, shared) for context in contexts)]
    return "\n\n".join([*parts, "## Shared options", _described(shared)]) + "\n"


GENERATED = {"causes.md": causes, "commands.md": commands}
