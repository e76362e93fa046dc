"""hmtop doctor"""

import shutil
import sys
import textwrap

import click
import msgspec

from hmtop.cli.options import json_option
from hmtop.errors import HmtopError
from hmtop.text import printable

_INDENT = " " * 15


@click.command("doctor", epilog="Example: hmtop doctor --pid 4711")
@click.option(
    "--pid",
    "pids",
    type=click.IntRange(1, 2**31 - 1),
    multiple=True,
    metavar="PID",
    help="Explain only this process. Repeatable.",
)
@json_option
def command(pids: tuple[int, ...], as_json: bool) -> None:
    """Explain why a JVM is missing or unreadable, and whether it is safe to attach to.

    It attaches to nothing and signals nothing. Exits 0 whatever it finds.
    """
    if sys.platform != "linux":
        remedy = "Record on a Linux node. replay, check, predict and `heap --file` work here"
        raise HmtopError(sys.platform, "watching live JVMs needs Linux", remedy)
    from hmtop.sources.checkup import check_jvms, check_machine

    subjects, machine = check_jvms(pids), check_machine()
    if as_json:
        click.echo(msgspec.json.encode({"machine": machine, "processes": subjects}))
        return
    sections = [
        ("This machine", machine),
        *((f"PID {s.pid}  {s.name}".rstrip(), s.findings) for s in subjects),
    ]
    for index, (heading, findings) in enumerate(sections):
        click.echo(("\n" if index else "") + printable(heading))
        for finding in findings:
            _say(
                f"  {'!' if finding.remedy else ' '} {finding.topic:11}",
                finding.text[:1].lower() + finding.text[1:],
            )
            if finding.remedy:
                _say(_INDENT, f"{finding.remedy}.")
    if not subjects:
        click.echo("\nNo JVM is running here. `hmtop demo` starts some.")


def _say(label: str, text: str) -> None:
    width = max(shutil.get_terminal_size((110, 24)).columns - 1, 40)
    lines = textwrap.wrap(
        printable(text), width, initial_indent=label, subsequent_indent=_INDENT, break_on_hyphens=False
    )
    click.echo("\n".join(lines))
