"""hmtop predict"""

import sys
from typing import Any

import click
import msgspec
from msgspec.structs import replace

from hmtop.cli.job import job_options, read_request, warn
from hmtop.cli.options import SIZE, json_option
from hmtop.cli.predict_text import to_text
from hmtop.model.job import predict_job
from hmtop.model.result import publish
from hmtop.text import GIB


@click.command(
    epilog="""\b
Examples:
  hmtop predict --conf job.xml -D mapreduce.task.io.sort.mb=400
  hmtop predict --input-size 500g --reducers 40 --record-size 200 --skew 3
  hmtop predict --history job_1700000000000_0042.jhist"""
)
@job_options
@click.option(
    "--collect", type=SIZE, help="Bytes that the driver keeps for each output record, after the job."
)
@click.option("--driver-heap", type=SIZE, default=GIB, help="The driver's heap, for --collect (1g).")
@click.option("--inputs", "show_inputs", is_flag=True, help="Also list every input, and where it came from.")
@json_option
def command(as_json: bool, show_inputs: bool, collect: int | None, driver_heap: int, **options: Any) -> None:
    """Predict a job's memory in each phase, before it runs or after. Exits 1 on an error finding."""
    request = read_request(options)
    job = replace(request.job, collected=collect, driver_heap=driver_heap)
    forecast = predict_job(job, request.assumptions)
    if request.assumptions.profiles and not forecast.profile:
        warn(f"No profile in {options['profile']} matches this job's name and classes.")
    prediction = publish(forecast, request.name_findings(forecast.hadoop))
    click.echo(msgspec.json.encode(prediction).decode() if as_json else to_text(prediction, show_inputs))
    sys.exit(any(finding.severity == "error" for finding in prediction.findings))
