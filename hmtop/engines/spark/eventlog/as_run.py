"""An event log as one run of a job: which program it was, what it read, and its JVMs' peaks."""

import re
from collections import Counter

from hmtop.engines.runs import LoggedRun, plan_of
from hmtop.engines.spark.call_sites import call_site
from hmtop.engines.spark.eventlog.as_recording import Warn, lives_of, tally_of
from hmtop.engines.spark.eventlog.entries import ListenerEvent
from hmtop.engines.spark.eventlog.files import EventLog
from hmtop.engines.spark.eventlog.plans import operator_name
from hmtop.engines.spark.eventlog.tally import Tally
from hmtop.model.runs import Outcome, Run
from hmtop.redaction import redact

_MANY_ROWS = 1500
"""Characters. Fewer are as quickly read whole."""
_MAX_STAGES = 500
"""And queries, that are looked at for the plan."""
_NODE = re.compile(rb'"nodeName"\s*:\s*"([^"]{1,200})')
_ADAPTIVE = re.compile(
    r"WholeStageCodegen|ShuffleRead|QueryStage|mapPartitions\w+Internal|mapPartitionsInternal"
)
_SUBMITTED = re.compile(
    r"--class (?!org\.apache\.(?:spark\.(?:deploy|repl|sql)|livy|zeppelin|kyuubi)|com\.amazonaws)([\w.$]+)"
    r"|--(?:primary-py-file|JOB_NAME) (\S+)"
    r"|(?<!-files)(?<!-archives)(?<!-py-file) (?!-)([^\s=,]+\.(?:py|R|[sh]ql))(?!\S)"
)
_SCRIPT = re.compile(r".*?((?:[^/:]+/(?=(?:_*main_*|app|job|run|script|driver|entrypoint)\.py$))?[^/]+)$")
"""Its name, with its folder's where the name says nothing."""
_DATABRICKS = "spark.databricks.clusterUsageTags.cluster"


class _RunTally(Tally):
    def __init__(self) -> None:
        super().__init__()
        self.read, self.stages_seen, self.program, self.caller = 0, 0, "", ""
        self.operators: set[tuple[str, int]] = set()
        """Each with the doublings of its count in one query."""

    def _environment(self, entry: ListenerEvent) -> None:
        super()._environment(entry)
        stated = dict(entry.spark_properties or {})
        command = dict(entry.system_properties or {}).get("sun.java.command", "")
        job = re.search(r'"RunName",\s*"value":\s*"([^"]+)', stated.get(f"{_DATABRICKS}AllTags", ""))
        job = job or re.match(r"(job-\d+)-run-", stated.get(f"{_DATABRICKS}Name", ""))
        if named := job or _SUBMITTED.search(redact(command[:20_000])):
            self.program = _SCRIPT.sub(r"\1", named[named.lastindex or 0][-300:])[:100]

    def _task_end(self, entry: ListenerEvent) -> None:
        super()._task_end(entry)
        if entry.task_metrics and entry.task_metrics.input_metrics:
            self.read += max(entry.task_metrics.input_metrics.bytes_read, 0)

    def _query_start(self, entry: ListenerEvent) -> None:
        super()._query_start(entry)
        self.stages_seen += 1
        nodes = Counter(_NODE.findall(entry.plan) if self.stages_seen < _MAX_STAGES else ())
        for name, number in nodes.items():
            self.operators.update((name.decode(errors="replace"), n) for n in range(number.bit_length()))

    def _stage_submitted(self, entry: ListenerEvent) -> None:
        super()._stage_submitted(entry)
        if (info := entry.stage_info) and self.stages_seen < _MAX_STAGES:
            self.stages_seen += 1
            site = call_site(info.name)
            self.caller = self.caller or site.place.rpartition(":")[0]
            self.operators.update([(site.action, 0)] * bool(site.action and site.place))
            self.operators.update((name, 0) for rdd in info.rdds if (name := rdd.scope_name))


def run_of(log: EventLog, warn: Warn) -> LoggedRun:
    tally = _RunTally()
    tally_of(log, warn, tally)
    for name, batches in tally.plugin.batches.items():
        died = name in tally.outcome.facts or any(batch.error for batch in batches)
        if not died and sum(len(batch.rows) for batch in batches) > _MANY_ROWS:
            from hmtop.engines.spark.plugin.extremes import extremes

            batches[:] = extremes(batches)
    events = lives_of(log, tally, warn)
    outcome: Outcome = "partial" if tally.outcome.doubtful else "succeeded"
    caller = tally.caller if not tally.caller.startswith(("<", "command-")) else ""
    run = Run(
        "spark",
        tally.id,
        redact(tally.name),
        tally.user,
        redact(tally.program or caller),
        tally.began,
        tally.now,
        "failed" if tally.outcome.failed else outcome if tally.ended else "unfinished",
        input_bytes=min(tally.read, 2**62),
        plan=plan_of(
            operator_name(name) + "+" * n for name, n in tally.operators if not _ADAPTIVE.search(name)
        ),
    )
    # Only a run that can be failing or at risk is placed in the code.
    placed = tally.outcome.facts or tally.streams.stateful or run.outcome != "succeeded"
    return LoggedRun(run, [*(tally.stages.events(tally.id) if placed else ()), *events])
