"""hmtop predict"""

import sys
from typing import Any

import click
import msgspec

from hmtop.cli.flags.job import chosen_engine, engine_options, job_options, read_request
from hmtop.cli.flags.options import json_option
from hmtop.cli.help import SectionedCommand
from hmtop.diagnosis.from_run import advice_from
from hmtop.report.advice import changes_text


@click.command(
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop predict --conf spark-defaults.conf -D spark.executor.memory=8g
  hmtop predict --engine spark -D spark.executor.cores=4

\b
For MapReduce:
  hmtop predict --conf job.xml -D mapreduce.task.io.sort.mb=400
  hmtop predict --input-size 500g --reducers 40 --record-size 200 --skew 3
  hmtop predict --history job_1700000000000_0042.jhist""",
)
@engine_options("predict")
@job_options
@click.option("--inputs", "show_inputs", is_flag=True, help="Also list every input, and where it came from.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Predict a job's memory from its settings, before it runs or after. Exits 1 on an error finding."""
    request = read_request(options)
    result = chosen_engine(request).advisor(request).predict()
    click.echo(msgspec.json.encode(result.record).decode() if as_json else result.text)
    if not as_json and (advice := advice_from(result.diagnoses)).changes:
        click.echo(f"\nTo change:\n{changes_text(advice)}")
    sys.exit(result.failed)
