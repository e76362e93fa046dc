"""hmtop doctor"""

import sys

import click
import msgspec

from hmtop.cli.flags.options import general_option, json_option
from hmtop.errors import HmtopError
from hmtop.report.doctor import checkup_text


@click.command("doctor", epilog="Example: hmtop doctor --pid 4711")
@general_option(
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
    click.echo("\n".join(checkup_text(machine, subjects)))
