"""An application's stages and queries. Plans are kept as they were written until the log has been read.

The latest 2,000 stages and 200 plans are kept, with the first 20 that failed. A plan's first 2,000 operators
are read, and none of one that takes over 16 MiB in the log.
"""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

import msgspec

from hmtop.engines.spark.call_sites import CallSite, call_site
from hmtop.engines.spark.eventlog.entries import ListenerEvent, StageInfo, decode_metrics, decode_plan
from hmtop.engines.spark.eventlog.plans import Plan, operator_name
from hmtop.engines.spark.operators import role_of
from hmtop.events.stages import Operator, Query, Stage, StageEvent
from hmtop.redaction import redact

MAX_STAGES, MAX_QUERIES, _MAX_FAILED = 2000, 200, 20
"""The latest are kept, and the first few that failed."""
_MAX_PLANS = 16 << 20
"""Bytes of their plans."""
_STEPS_A_DOUBLING = 4
_LARGEST = 2**55
_SCRIPTED = re.compile(r"Python|Pandas|InArrow|ArrowEval|RRDD|InR\b|PipedRDD|Script")


class QueryTally:
    def __init__(self, t: float, entry: ListenerEvent) -> None:
        self.start, self.number, self.failed = t, entry.execution_id, False
        self.end: float | None = None
        self.description, self.stack = (entry.description or "")[:2000], entry.details or ""
        self.short = ""
        """Its call site, where its description is something else."""
        self.values: dict[int, int] = {}
        self.replan(entry)

    def replan(self, entry: ListenerEvent) -> None:
        self.written, self.plan_size = entry.plan.copy(), entry.plan_size or len(entry.plan_text)

    @cached_property
    def site(self) -> CallSite:
        found = [call_site(short, self.stack) for short in (self.short, self.description)]
        return max(found, key=lambda site: (bool(site.place), bool(site.action)))

    @property
    def title(self) -> str:
        """What the user called it, or the start of its SQL, up to any literal."""
        if call_site(self.description).action or "runId = " in self.description:
            return ""
        words = " ".join(re.split(r"""['"]|\w+:/""", redact(self.description))[0].split())
        return words if len(words) <= 60 else f"{words[:59]}…"

    def plan(self) -> Plan | None:
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            return Plan(decode_plan(self.written), self.values)
        return None


class StageTally:
    def __init__(self, info: StageInfo, t: float = 0, query: QueryTally | None = None) -> None:
        self.info, self.start, self.query = info, t, query
        self.end: float | None = None
        self.tasks = max(info.tasks, 0)
        self.after_shuffle = None if info.parents is None else bool(info.parents)
        self.results = self.largest = self.succeeded = 0
        self.reads: Counter[int] = Counter()
        """How many tasks read about each size, on a logarithmic scale."""
        self.failed: set[int] = set()
        """Partitions, up to a few."""
        self.failed_on: set[str] = set()
        self.metrics = msgspec.Raw()

    def read(self, size: int) -> None:
        self.reads[int(math.log2(size) * _STEPS_A_DOUBLING)] += 1
        self.largest = max(self.largest, size)

    @property
    def skew(self) -> int:
        steps, passed = sorted(self.reads.items()), 0
        for step, tasks in steps:
            passed += tasks
            if 2 * passed >= self.reads.total():
                return int(self.largest / 2 ** ((step + 1) / _STEPS_A_DOUBLING))
        return 0

    @property
    def scripted(self) -> bool:
        return any(_SCRIPTED.search(rdd.name[:40] + rdd.scope) for rdd in self.info.rdds)

    @cached_property
    def values(self) -> dict[int, int]:
        """Of its operators' metrics."""
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            told = ((each.id, str(each.value)) for each in decode_metrics(self.metrics) if each.metadata)
            return {key: int(value) for key, value in told if value.isdecimal() and len(value) < 17}
        return {}


class Stages:
    def __init__(self) -> None:
        self.language = ""
        self._stages: dict[int, StageTally] = {}
        self._queries: dict[int, QueryTally] = {}
        self._set_aside: list[StageTally] = []
        """Those that failed, once later ones or another attempt have taken their place."""
        self._plans = self._failed = 0

    def get(self, number: int) -> StageTally:
        return self._stages.get(number) or StageTally(StageInfo())

    def submitted(self, t: float, info: StageInfo, properties: Mapping[str, object]) -> StageTally:
        number = str(properties.get("spark.sql.execution.id"))
        query = self._queries.get(int(number)) if number.isdecimal() and len(number) < 18 else None
        if query:
            query.short = query.short or str(properties.get("callSite.short", ""))
        for old in (info.stage_id, *[next(iter(self._stages), 0)] * (len(self._stages) >= MAX_STAGES)):
            if (
                (gone := self._stages.pop(old, None))
                and gone.failed_on
                and len(self._set_aside) < _MAX_FAILED
            ):
                self._set_aside.append(gone)
        self._stages[info.stage_id] = stage = StageTally(info, t, query)
        return stage

    def completed(self, t: float, info: StageInfo) -> None:
        stage = self.get(info.stage_id)
        stage.end, stage.metrics = max(t, stage.start), info.accumulables.copy()

    def query_started(self, t: float, entry: ListenerEvent) -> None:
        self._queries[entry.execution_id] = query = QueryTally(t, entry)
        self._plans += len(query.written)
        while len(self._queries) > MAX_QUERIES or (self._plans > _MAX_PLANS and len(self._queries) > 2):
            oldest = self._queries.pop(next(iter(self._queries)))
            self._plans -= len(oldest.written)
            self._failed += oldest.failed
            if not oldest.failed or self._failed > _MAX_FAILED:  # else its stages keep it
                oldest.written = msgspec.Raw()

    def query_news(self, entry: ListenerEvent) -> None:
        """A new adaptive plan, or the metrics that the driver takes itself."""
        if query := self._queries.get(entry.execution_id):
            query.values.update((key, value) for key, value in entry.driver_metrics or () if value >= 0)
            if len(entry.plan):
                self._plans += len(entry.plan) - len(query.written)
                query.replan(entry)

    def query_ended(self, t: float, entry: ListenerEvent) -> None:
        if query := self._queries.get(entry.execution_id):
            query.end, query.failed = max(t, query.start), bool(entry.error_message)

    def events(self, job_id: str) -> Iterator[StageEvent]:
        stages = sorted([*self._set_aside, *self._stages.values()], key=lambda stage: stage.start)
        by_query: dict[QueryTally | None, list[StageTally]] = {query: [] for query in self._queries.values()}
        for stage in stages:
            by_query.setdefault(stage.query, []).append(stage)
        for query, own in by_query.items():
            plan = None
            if query and (len(query.written) or query.number in self._queries):
                for stage in own:
                    query.values |= stage.values
                plan = query.plan()
                yield Query(
                    *(query.start, job_id, max(query.number, 0), query.end, query.failed, query.title),
                    *(*query.site, tuple(plan.operators if plan else ()), query.plan_size),
                )
            yield from (self._stage(job_id, stage, plan) for stage in own)

    def _stage(self, job_id: str, stage: StageTally, plan: Plan | None) -> Stage:
        info, query = stage.info, stage.query
        site = query.site if query else call_site(info.name, info.details)
        scopes = {name.strip(): rdd for rdd in info.rdds if (name := rdd.scope_name)}
        operators = plan.part_of(scopes.keys(), stage.values.keys()) if plan else []
        # An RDD's steps, and those of a plan that ran beneath this one, as in foreachBatch().
        planned = {operator.name for operator in (plan.operators if plan else ())}
        steps = (
            Operator(operator_name(name), call_site=call_site(scopes[name].callsite).place) for name in scopes
        )
        gathering = "".join(rdd.scope for rdd in info.rdds if rdd.name in ("ShuffledRDD", "CoGroupedRDD"))
        operators += (
            step
            for step in steps
            if step.name not in planned
            and (role := role_of(step))
            and (role != "group" or query or step.name in gathering)  # groupBy() also makes the keys
        )
        if not query:
            operators += self._python_shuffles(info)
            stored = (rdd for rdd in info.rdds if rdd.storage_level and rdd.storage_level.use_memory)
            operators += (Operator("persist", call_site=call_site(rdd.callsite).place) for rdd in stored)
        return Stage(
            stage.start,
            job_id,
            max(info.stage_id, 0),
            end=stage.end,
            query=max(query.number, 0) if query else None,
            action=site.action,
            call_site=site.place,
            language=self.language or "python" * ("py4j." in info.details),
            operators=tuple(operators),
            tasks=stage.tasks,
            skew=stage.skew,
            results=min(max(stage.results, 0), _LARGEST),
            failed_on=tuple(sorted(stage.failed_on)),
        )

    def _python_shuffles(self, info: StageInfo) -> Iterator[Operator]:
        """PySpark names such a step only in the stage that wrote the shuffle."""
        for parent in (self.get(number).info for number in info.parents or ()):
            if (
                any(rdd.name == "PairwiseRDD" for rdd in parent.rdds)
                and (site := call_site(parent.name)).action
            ):
                yield Operator(site.action, call_site=site.place)
