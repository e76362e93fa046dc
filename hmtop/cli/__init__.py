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
from hmtop.cli.help import GENERAL, SectionedCommand, sections
from hmtop.errors import HmtopError
from hmtop.text import warn

PATHS = {
    "My job died": {
        "explain": "Say what an error means, and which setting cures it",
        "check": "Diagnose an event log or a recording, JVM by JVM",
        "advise": "Say which settings to change",
    },
    "My job is running": {
        "ps": "Print one sample of what the live screen shows",
        "plugin": "Print the spark-submit flags that add hmtop's plugin",
        "record": "Record without a screen",
        "heap": "Show what fills a heap",
    },
    "I look after many jobs": {
        "fleet": "Rank every job: which are dying, will die next, or waste the most",
        "export": "Serve Prometheus metrics",
    },
}
OTHERS = {
    "demo": "Start real Spark or Hadoop jobs and watch them",
    "replay": "Show an event log or a recording on the screen",
    "doctor": "Explain why a JVM is missing or unreadable",
    "import": "Make a recording from jstat output, GC logs and a JVM's own log",
    "predict": "Say what a job's settings leave room for, before it runs",
    "fit": "Learn what a job's own code holds, from recordings",
    "sort": "Sort a file of 64-bit keys in little more than its size",
    "bench": "Measure the native sort and streams beside their peers",
}
COMMANDS = {name: summary for path in (*PATHS.values(), OTHERS) for name, summary in path.items()}


class LazyGroup(SectionedCommand, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"hmtop.cli.commands.{module}").command
        return command

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """One screen of 24 lines, which only names the lesser commands and the options."""
        self.format_usage(ctx, formatter)
        formatter.write_text(self.get_short_help_str(formatter.width))
        formatter.write_paragraph()
        for title, path in PATHS.items():
            formatter.write_heading(title)
            with formatter.indentation():
                formatter.write_dl([(name.ljust(7), summary) for name, summary in path.items()])
        formatter.write_text(f"More: {', '.join(OTHERS)}")
        with formatter.section("With no command, hmtop opens the live screen. Its options"):
            formatter.write_dl(
                (title, " ".join(option.opts[0] for option in options))
                for title, options in sections(self, ctx).items()
                if title != GENERAL
            )
        formatter.write_text("Also: hmtop COMMAND --help, hmtop --help-all, hmtop --version")

    def full_help(self, ctx: click.Context) -> str:
        formatter = ctx.make_formatter()
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        for title, path in (PATHS | {"More": OTHERS}).items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(7), summary) for name, summary in path.items()])
        self.format_options(ctx, formatter)
        self.format_epilog(ctx, formatter)
        return formatter.getvalue().rstrip()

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


def _show_full_help(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        click.echo(hmtop.full_help(ctx))
        ctx.exit()


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Example: hmtop --spark http://driver:4040",
)
@click.version_option(__version__, prog_name="hmtop")
@click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_full_help,
    help="Describe every command and option, and exit.",
)
@spark_option
@sampling_options
@verdict_options
@yarn_options
@cluster_options
@click.pass_context
def hmtop(ctx: click.Context, /, **options: Any) -> None:
    """top for the memory of Spark and Hadoop jobs.

    With no command, it opens the live screen. Exit codes: 0 fine, 1 something was flagged, 2 bad input
    or usage.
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
