"""The command line. Each command is a module with a `command`, imported only when it runs."""

import atexit
import errno
import gc
import importlib
import signal
import sys
from typing import Any

import click

from hmtop import __version__
from hmtop.cli.flags.options import (
    cluster_options,
    sampling_options,
    spark_option,
    verdict_options,
    yarn_options,
)
from hmtop.errors import HmtopError
from hmtop.text import warn

COMMANDS = {
    "explain": "Say what an error means, and which setting cures it",
    "demo": "Start real Hadoop jobs and watch them",
    "ps": "Print one sample of every task",
    "plugin": "Print the spark-submit flags that add hmtop's plugin",
    "record": "Record without a screen",
    "replay": "Show recordings on the same screen",
    "import": "Make a trace from jstat output, GC logs and task logs",
    "check": "Print the verdicts and alerts of recordings",
    "predict": "Run the model alone, before a job or after it",
    "fit": "Learn a job's user-object terms from recordings",
    "advise": "Say which settings to change",
    "fleet": "Rank every job: which are dying, will die next, or waste the most",
    "heap": "Show what fills a heap",
    "sort": "Sort a file of 64-bit keys in little more than its size",
    "bench": "Measure the native sort and streams beside their peers",
    "export": "Serve Prometheus metrics",
    "doctor": "Explain why a JVM is missing or unreadable",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"hmtop.cli.commands.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HmtopError as error:
            warn(str(error))
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)  # Click's own 1 would read as "flagged"
        except BrokenPipeError:
            sys.stdout = sys.stderr  # or Python complains as it flushes the closed pipe
            ctx.exit(128 + signal.SIGPIPE)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            sys.stdout = sys.stderr
            click.echo(f"hmtop: {error.filename or 'output'}: {error.strerror}. Make room.", err=True)
            ctx.exit(2)


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Example: hmtop --all --interval 0.5",
)
@click.version_option(__version__, prog_name="hmtop")
@sampling_options
@verdict_options
@spark_option
@yarn_options
@cluster_options
@click.pass_context
def hmtop(ctx: click.Context, /, **options: Any) -> None:
    """top for the memory of Hadoop tasks. With no command, opens the live screen.

    Exit codes: 0 fine, 1 something was flagged, 2 bad input or usage.
    """
    if ctx.invoked_subcommand is None:
        from hmtop.cli.commands.live import watch_live

        watch_live(**options)
        return
    for option in ctx.command.params:
        if (
            option.name in options
            and ctx.get_parameter_source(option.name) == click.core.ParameterSource.COMMANDLINE
        ):
            raise click.UsageError(
                f"Put {option.opts[0]} after the command: hmtop {ctx.invoked_subcommand} ..."
            )


def main() -> None:
    # Ending by exception lets every command stop its children and close its files.
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    atexit.register(gc.freeze)  # Python's last collections would be a fifth of `hmtop ps`
    hmtop(prog_name="hmtop")
