"""hmtop plugin"""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import quote

import click

from hmtop.cli.flags.options import PATH
from hmtop.cli.sorter_flags import sorter_flags
from hmtop.errors import HmtopError
from hmtop.formats.settings import parse_properties
from hmtop.sources.plugin_jar import CLASS, plugin_jar, sorter_jar
from hmtop.text import warn

_PLAIN = re.compile(r"[\w./+-]+", re.ASCII)


@click.command(
    epilog="""\b
Examples:
  spark-submit $(hmtop plugin) job.py
  spark-submit $(hmtop plugin --jars a.jar,b.jar --plugins my.Plugin) job.py
  hmtop plugin -o hmtop-plugin.jar

\b
For MapReduce, the flags add a faster sorter for the maps' spills:
  hadoop jar job.jar Main $(hmtop plugin --engine mapreduce) in out"""
)
@click.option(
    "--engine",
    type=click.Choice(["spark", "mapreduce"], case_sensitive=False),
    default="spark",
    help="Whose job it is (spark).",
)
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Copy the jar there, for an upload.")
@click.option("--jars", multiple=True, metavar="JARS", help="The job's own jars, to keep.")
@click.option("--plugins", multiple=True, metavar="CLASSES", help="The job's own spark.plugins, to keep.")
def command(engine: str, output: Path | None, jars: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Print the spark-submit flags that add hmtop's plugin to a job.

    The plugin writes what each collection leaves into the job's event log, for `check`, `replay` and
    `advise`, and lets `hmtop --spark URL` watch the job. The event log must be on: spark.eventLog.enabled.

    spark-submit keeps only the last --jars and the last spark.plugins, so name the job's own here. Those in
    spark-defaults.conf under SPARK_CONF_DIR or SPARK_HOME are kept without that.
    """
    if engine == "mapreduce":
        if plugins:
            raise click.UsageError("--plugins is for Spark.")
        click.echo(sorter_flags(_copy(sorter_jar(), output) if output else sorter_jar(), _listed(jars, "")))
        return
    jar = _copy(plugin_jar(), output) if output else plugin_jar()
    path, defaults = str(jar.absolute()), _defaults()
    ours = path if _PLAIN.fullmatch(path) else Path(path).as_uri()
    own_jars = [each for each in _listed(jars, defaults.get("spark.jars", "")) if Path(each).name != jar.name]
    classes = dict.fromkeys([*_listed(plugins, defaults.get("spark.plugins", "")), CLASS])
    # The shell splits what is printed at spaces, and takes no quotes from it.
    listed = ",".join([*(re.sub(r"\s", lambda space: quote(space[0]), each) for each in own_jars), ours])
    click.echo(f"--jars {listed} --conf spark.plugins={','.join(classes)}")


def _listed(given: tuple[str, ...], default: str) -> list[str]:
    """As in spark-submit, what is given replaces the default."""
    return [each.strip() for each in (",".join(given) or default).split(",") if each.strip()]


def _copy(jar: Path, output: Path) -> Path:
    if re.match(r"\w{2,}:/", str(output)):
        raise HmtopError("-o", "it takes a path on this machine", "Copy the jar here, and then upload it")
    target = output / jar.name if output.is_dir() else output
    try:
        if not (target.exists() and target.samefile(jar)):
            shutil.copyfile(jar, target)
    except OSError as error:
        raise HmtopError(target, error.strerror or str(error), "Name a file that you may write") from None
    return target


def _defaults() -> dict[str, str]:
    script = shutil.which("spark-submit")
    home = os.environ.get("SPARK_HOME") or (script and Path(script).resolve().parents[1])
    folder = os.environ.get("SPARK_CONF_DIR") or (home and Path(home, "conf"))
    if not folder or not (file := Path(folder, "spark-defaults.conf")).is_file():
        return {}
    try:
        return parse_properties(file.read_text(errors="replace"), str(file))
    except OSError as error:
        warn(f"{file}: {error.strerror}. If it names jars or plugins, give them with --jars and --plugins.")
        return {}
