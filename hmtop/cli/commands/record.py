"""hmtop record"""

import contextlib
import os
import shlex
import sys
import threading
import time
from pathlib import Path
from typing import Any

import click

from hmtop.cli.commands.live import open_node
from hmtop.cli.flags.options import DURATION, SIZE, group, sampling_options, spark_option, yarn_options
from hmtop.cli.help import SectionedCommand, option_in
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Exit, Jvm, LogFact
from hmtop.sources.node import Node
from hmtop.text import count, printable
from hmtop.trace.rotation import RotatingWriter, Rotation
from hmtop.trace.writer import TraceWriter

Writer = TraceWriter | RotatingWriter

_folder_option = option_in("Recording to a folder")
rotation_options = group(
    _folder_option("--rotate-size", type=SIZE, help="Start the next file at this size (64m)."),
    _folder_option("--rotate-age", type=DURATION, help="Start the next file this often (1h)."),
    _folder_option("--keep-size", type=SIZE, help="Delete the oldest files past this total (1g)."),
    _folder_option("--keep-age", type=DURATION, help="Delete files older than this."),
)

_MAX_JVMS = 10_000


@click.command(
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop record -o run.jsonl.gz -- spark-submit etl.py
  hmtop record -o /var/lib/hmtop/ --keep-age 7d
  ssh node17 hmtop record -o - | hmtop replay -""",
    context_settings={"allow_interspersed_args": False},
)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="TRACE",
    help="A new file (.gz compresses), - for standard output, or a folder/ of rotating files.",
)
@click.option("--duration", type=DURATION, metavar="S", help="Stop after this long.")
@click.option("--overwrite", is_flag=True, help="Replace TRACE if it exists.")
@rotation_options
@spark_option
@sampling_options
@yarn_options
@click.argument("argv", nargs=-1, metavar="[-- COMMAND...]")
def command(output: str, duration: float | None, argv: tuple[str, ...], **options: Any) -> None:
    """Record this node's executors, drivers and tasks until Ctrl-C, without a screen.

    With a COMMAND, also record the JVMs that it starts, stop when it ends and exit with its code.
    """
    stop = threading.Event()
    if duration:
        timer = threading.Timer(min(duration, threading.TIMEOUT_MAX), stop.set)
        timer.daemon = True
        timer.start()
    if argv:
        _check_command(argv[0])
        sys.exit(_record_command(argv, stop, output, options))
    with (
        contextlib.closing(open_node(options, awaited=bool(argv))) as node,
        open_writer(output, node, options, options["overwrite"]) as writer,
    ):
        if sys.stderr.isatty() and output != "-":
            _say(f"Recording to {output}. Ctrl-C stops.")
        _record(node, writer, stop, output)


def open_writer(output: str, node: Node, options: dict[str, Any], overwrite: bool = False) -> Writer:
    limits = {name: options[name] for name in Rotation.__struct_fields__ if options[name]}
    path = Path(output)
    if output == "-" and limits:
        raise HmtopError("-o -", "standard output cannot be rotated", "Name a folder, or drop the limits")
    if output != "-" and (limits or output.endswith("/") or os.path.isdir(path)):  # noqa: PTH112
        return RotatingWriter(path, os.uname().nodename, Rotation(**limits), node.preamble)
    return TraceWriter(path, overwrite=overwrite)


def _check_command(program: str) -> None:
    """Before the trace is created, or a typing error would leave its name taken."""
    import shutil

    if not shutil.which(program):
        raise HmtopError(program, "no such command, or not executable", "Check what follows the options")


def _record(node: Node, writer: Writer, stop: threading.Event, output: str) -> dict[str, str]:
    """Returns the job of each JVM that ran one."""
    running: set[str] = set()
    ended, jobs = 0, dict[str, str]()
    with contextlib.suppress(KeyboardInterrupt, SystemExit):  # a signal is the usual way to finish
        for events in node.ticks(stop):
            writer.write(events)
            for event in events:
                if isinstance(event, Jvm):
                    running.add(event.jvm)
                elif isinstance(event, Attempt) and event.job_id and len(jobs) < _MAX_JVMS:
                    jobs[event.jvm] = event.job_id
                elif isinstance(event, Exit) and event.jvm in running:
                    running.remove(event.jvm)
                    ended += 1
    if output != "-":
        _report(len(running) + ended, output)
    return jobs


def run_ended(jobs: dict[str, str], code: int) -> list[Event]:
    """Of several jobs, nothing says which are the command's."""
    alone = len(set(jobs.values())) == 1
    ended = {"succeeded": int(not code), "failed": int(bool(code) and alone)}
    return [LogFact(time.time(), jvm, "run_ended", ended) for jvm in jobs if alone or code]


def _record_command(
    argv: tuple[str, ...], stop: threading.Event, output: str, options: dict[str, Any]
) -> int:
    """The command runs, and its exit code stands, whatever befalls the trace."""
    from hmtop.cli.wrapped import WrappedCommand

    with contextlib.closing(open_node(options)) as node, contextlib.ExitStack() as stack:
        writer: Writer | None = None
        try:
            writer = open_writer(output, node, options, options["overwrite"])
            stack.callback(writer.close)
        except (HmtopError, OSError) as error:
            _say(f"hmtop: not recording, and the command runs all the same. {error}")
        with WrappedCommand(argv, stop, keep_off_stdout=output == "-") as child:
            try:
                if writer:
                    node.follow(child.pid)
                    jobs = _record(node, writer, stop, output)
                    writer.write(run_ended(jobs, child.wait()))
            except (HmtopError, OSError) as error:
                _say(f"hmtop: recording stopped, and the command runs on. {error}")
            return child.wait()


def _report(jvms: int, output: str) -> None:
    if jvms:
        _say(f"Recorded {count(jvms, 'JVM')}. Next: hmtop replay {shlex.quote(output)}")
    else:
        _say("Saw no job. --all records every JVM, and `hmtop doctor` says why one is missing.")


def _say(text: str) -> None:
    with contextlib.suppress(OSError):  # after SIGHUP the terminal is gone
        click.echo(printable(text), err=True)
