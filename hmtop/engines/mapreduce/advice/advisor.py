"""A job as the flags tell of it, predicted, advised or fitted."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property

import click
from msgspec.structs import replace

from hmtop.diagnosis.from_run import advice_from
from hmtop.diagnosis.validity import Risk
from hmtop.engines.advisor import Advisor, CommandResult, Request, advise_run
from hmtop.engines.mapreduce.advice.from_job import diagnose_job
from hmtop.engines.mapreduce.advice.learning import fit_profile, observe, with_counters
from hmtop.engines.mapreduce.advice.printing import to_text
from hmtop.engines.mapreduce.advice.published import publish
from hmtop.engines.mapreduce.advice.risks import names
from hmtop.engines.mapreduce.advice.scaling import growth_sentence
from hmtop.engines.mapreduce.advice.sorting import suggest_sorter
from hmtop.engines.mapreduce.advice.waste import rank, ranking
from hmtop.engines.mapreduce.formulas.jobflow import Dataflow
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.formulas.whole_job import JobForecast, Platform, StatedJob, predict_job
from hmtop.engines.mapreduce.jobconf import job_conf
from hmtop.engines.mapreduce.records import JobRecord
from hmtop.engines.mapreduce.saved import console as counters
from hmtop.engines.mapreduce.saved.jhist import histories_in, read_history
from hmtop.errors import HmtopError
from hmtop.events.jvm import Geometry
from hmtop.inputs.location import Location
from hmtop.model.diagnosis import Advice
from hmtop.model.observation import Observation
from hmtop.model.profile import Profile
from hmtop.model.views import TaskSummary
from hmtop.text import GIB, warn

_FROM_SETTINGS = "No run was seen, so what user code holds is unknown. A recording or --history tells more."


class JobAdvisor(Advisor):
    @cached_property
    def _job(self) -> StatedJob:
        options, conf = self.request.options, job_conf(self.request.configuration)
        record = _record(self.request)
        record = replace(record, name=record.name or conf.job_name, hadoop=conf.hadoop or record.hadoop)
        for warning in record.warnings:
            warn(warning)
        if record.missing_conf and not conf.hadoop:  # or else a whole job.xml was given
            warn(
                f"There is no {record.missing_conf} beside the history,"
                " so the job's own settings are unknown."
            )
        dataflow = Dataflow(**{name: options[name] for name in Dataflow.__struct_fields__})
        sized = dataflow.input_size or record.counters or record.attempts
        if not sized and replace(dataflow, maps=None, reducers=None) != Dataflow():
            warn("Record sizes, ratios and skew count only with --input-size, --counters or --history.")
        platform = Platform(Geometry(options["gc"]), str(options["java"] or ""), options["host_memory"])
        return StatedJob(
            record, dataflow, platform, options.get("collect"), options.get("driver_heap") or GIB
        )

    def job_id(self) -> str:
        return self._job.record.job_id

    def _names(self, hadoop: int) -> Iterable[Risk]:
        return names(self.request.defined, self.request.configuration.names(), hadoop)

    def predict(self) -> CommandResult:
        options, assumptions = self.request.options, self.request.assumptions
        forecast = predict_job(self._job, assumptions)
        if assumptions.profiles and not forecast.profile:
            warn(f"No profile in {options['profile']} matches this job's name and classes.")
        prediction = publish(forecast, self._names(forecast.hadoop))
        failed = any(finding.severity == "error" for finding in prediction.findings)
        return CommandResult(
            prediction, to_text(prediction, options["show_inputs"]), failed, prediction.diagnoses
        )

    def advise(self, tasks: Sequence[TaskSummary]) -> Advice:
        forecast = predict_job(self._job, self.request.assumptions)
        advice = self._sized(tasks, forecast)
        note = None if advice.failed else suggest_sorter(forecast, tasks)
        return replace(advice, notes=(*advice.notes, note)) if note else advice

    def _sized(self, tasks: Sequence[TaskSummary], forecast: JobForecast) -> Advice:
        """A recording is of one node, so a history may know of failures that it does not."""
        record = self._job.record
        for risk in self._names(forecast.hadoop):
            warn(risk.message)
        failed = record.state in ("failed", "killed") or any(
            each.failure or (each.state == "failed" and record.state != "succeeded")
            for each in record.attempts
        )
        if not tasks:
            notes = [] if record.attempts or forecast.profile else [_FROM_SETTINGS]
            advice = advice_from(diagnose_job(forecast), notes, failed)
            return replace(
                advice, job_id=record.job_id or None, job_name=record.name or None, hadoop=forecast.hadoop
            )
        given = record.options | self.request.assumptions.given
        advice = advise_run(
            [_with_record(task, record) for task in tasks], replace(self.request.assumptions, given=given)
        )
        if failed:
            watched = [each for each in advice.diagnoses if each.failure not in (None, "none")]
            others = [
                each for each in diagnose_job(forecast) if each.role not in {each.role for each in watched}
            ]
            advice = replace(
                advice_from([*watched, *others], (), True), job_id=advice.job_id, job_name=advice.job_name
            )
        seen = next(
            (
                task.inputs.hadoop[:1]
                for task in tasks
                if task.inputs and task.inputs.hadoop[:1] in tuple("123")
            ),
            0,
        )
        return replace(advice, hadoop=advice.hadoop or int(seen) or forecast.hadoop)

    def survey(self) -> CommandResult | None:
        if not (
            (folder := self.request.options["history"])
            and (folder.is_folder() or len(histories_in(folder)) > 1)
        ):
            return None
        jobs = rank(folder, self.request.assumptions)
        return CommandResult({"jobs": jobs}, ranking(jobs))

    @cached_property
    def _records(self) -> dict[str, JobRecord]:
        options = self.request.options
        records = [*map(read_history, options["history"])]
        records += [record for path in options["counters"] for record in counters.read_counters(path)]
        return {record.job_id: record for record in records}

    def observe(self, task: TaskSummary) -> Observation | None:
        record = self._records.get(task.view.job_id or "") or self._records.get("")
        return observe(task, self.request.assumptions, record)

    def fit(self, observations: Sequence[Observation]) -> tuple[Profile, Mapping[str, str]]:
        profile, remarks = fit_profile(observations), {}
        fitted = replace(self.request.assumptions, profiles=(replace(profile, named=True),))
        for kind, inputs in {seen.inputs.kind: seen.inputs for seen in reversed(observations)}.items():
            if isinstance(inputs, AttemptInputs) and (terms := profile.terms(kind)).robj_per_input_record:
                remarks[kind] = growth_sentence(inputs.kind, terms, predict_task(inputs, fitted))
        return profile, remarks


def _with_record(task: TaskSummary, record: JobRecord) -> TaskSummary:
    if not isinstance(task.inputs, AttemptInputs):
        return task
    return replace(
        task, inputs=with_counters(task.inputs, task.view.attempt or "", record if record.attempts else None)
    )


def _record(request: Request) -> JobRecord:
    options = request.options
    if options["counters"] and options["history"]:
        raise click.UsageError("Choose one of --counters and --history.")
    if options["history"]:
        return read_history(options["history"])
    if options["counters"]:
        return _pasted(options["counters"], options["job"])
    if options["job"]:
        from hmtop.engines.mapreduce.live.rest import JobPages
        from hmtop.engines.mapreduce.live.rest_job import parse_job_id, read_job

        job_id = parse_job_id(options["job"])
        with closing(request.yarn()) as yarn:
            return read_job(JobPages(yarn), job_id)
    return JobRecord()


def _pasted(path: Location, job_id: str | None) -> JobRecord:
    if path.is_stdin and sys.stdin.isatty():
        warn("Paste the counters, then press Ctrl-D.")
    jobs = counters.read_counters(path)
    names = ", ".join(job.job_id or "unnamed" for job in jobs[-10:])
    chosen = [job for job in jobs if not job_id or job.job_id == job_id]
    if not chosen:
        raise HmtopError(path, f"it has no counters of {job_id}", f"Choose one of {names}")
    if len(chosen) > 1:
        warn(f"{path} has the counters of {len(jobs)} jobs ({names}). Using the last; --job picks another.")
    return chosen[-1]
