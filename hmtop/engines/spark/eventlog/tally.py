"""One application's events, folded into a few figures for each executor. Tasks take no memory."""

import re
from collections import Counter
from collections.abc import Callable

import msgspec
from msgspec.structs import asdict

from hmtop.diagnosis.language import language_in
from hmtop.diagnosis.log_text import LogText
from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.eventlog.entries import ListenerEvent, Peaks, Thrown
from hmtop.engines.spark.eventlog.outcome import Outcome
from hmtop.engines.spark.eventlog.stages import Stages, StageTally
from hmtop.engines.spark.eventlog.streams import Streams
from hmtop.engines.spark.names import DRIVER, identifier
from hmtop.engines.spark.plugin.logged import EVENT, LoggedBatches
from hmtop.model.containers import MAXIMUM_MB
from hmtop.text import MIB

_MAX_POINTS = 256
_PROFILED = {
    "memory": keys.MEMORY["executor"],
    "memoryOverhead": keys.OVERHEAD["executor"],
    "pyspark.memory": keys.PYSPARK,
}
_KILLED = re.compile(r"exit(?:ed with)? (?:code|status)(?: is|:)? ?(137|143)\b", re.I)
_SILENCES = ("Executor heartbeat timed out", "Remote RPC client disassociated")
_SQL = "org.apache.spark.sql.execution.ui.SparkListener"


class ExecutorTally:
    def __init__(self, name: str, added: float) -> None:
        self.name, self.added, self.host = name, added, ""
        self.removed: float | None = None
        self.settings: dict[str, str] = {}
        self.peaks: Counter[str] = Counter()
        self.sums: Counter[str] = Counter()
        self.running = 0
        self.stage: StageTally | None = None
        """In which it failed, or else last spilled."""
        self.points: list[tuple[float, int]] = []
        """Heap used, thinned to its peaks."""
        self.python = 0.0, 0, 0
        """When its Python processes held most, their RSS, and the JVM's."""
        self._last_peaks: Peaks | None = None

    def measure(self, t: float, peaks: Peaks | None) -> None:
        if peaks is None or peaks == self._last_peaks:
            return
        self._last_peaks = peaks
        measured = counters.peaks_of(asdict(peaks))
        self.peaks |= Counter(measured)
        if (python := measured.get(counters.PEAK_PYTHON_RSS, 0)) > self.python[1]:
            self.python = t, python, measured.get(counters.PEAK_JVM_RSS, 0)
        if used := measured.get(counters.MAX_HEAP_USED):
            same_moment = self.points and self.points[-1][0] == t
            self.points.append((t, max(used, self.points.pop()[1]) if same_moment else used))
        if len(self.points) == _MAX_POINTS:
            pairs = zip(self.points[::2], self.points[1::2], strict=True)
            self.points = [max(pair, key=lambda point: point[1]) for pair in pairs]


class Tally:
    def __init__(self) -> None:
        self.name = self.id = self.attempt = self.user = self.java = ""
        self.began = self.now = 0.0
        self.ended = False
        self.outcome = Outcome()
        self.version = ""
        self.scripted = False
        self.stages, self.streams = Stages(), Streams()
        self.settings: dict[str, str] = {}
        self.executors: dict[str, ExecutorTally] = {}
        self.plugin = LoggedBatches()
        self._profiles: dict[int, dict[str, str]] = {}
        self._handlers: dict[str, Callable[[ListenerEvent], None]] = {
            "SparkListenerTaskEnd": self._task_end,
            "SparkListenerTaskStart": self._task_start,
            "SparkListenerStageSubmitted": self._stage_submitted,
            "SparkListenerStageCompleted": self._stage_completed,
            "SparkListenerStageExecutorMetrics": self._metrics,
            "SparkListenerExecutorMetricsUpdate": self._metrics,
            "SparkListenerApplicationStart": self._start,
            "SparkListenerApplicationEnd": self._end,
            "SparkListenerEnvironmentUpdate": self._environment,
            "SparkListenerResourceProfileAdded": self._profile,
            "SparkListenerExecutorAdded": self._added,
            "SparkListenerExecutorRemoved": self._removed,
            "SparkListenerBlockManagerAdded": self._block_manager,
            "SparkListenerLogStart": self._log_start,
            "org.apache.spark.sql.streaming.StreamingQueryListener$QueryProgressEvent": self._progress,
            "SparkListenerJobStart": self._job_start,
            f"{_SQL}SQLExecutionStart": self._query_start,
            f"{_SQL}SQLAdaptiveExecutionUpdate": self.stages.query_news,
            f"{_SQL}DriverAccumUpdates": self.stages.query_news,
            "SparkListenerJobEnd": self._job_end,
            f"{_SQL}SQLExecutionEnd": self._query_end,
            EVENT: self._observations,
        }

    def take(self, entry: ListenerEvent) -> None:
        if handler := self._handlers.get(entry.event):
            if millis := entry.timestamp or entry.completion_time or entry.time:
                self._reach(millis)
            handler(entry)

    def _reach(self, millis: int) -> None:
        self.now = max(self.now, millis / 1000)
        self.began = self.began or self.now

    def executor(self, name: str) -> ExecutorTally:
        """A log that was cut or compacted may not have announced it."""
        if name not in self.executors:
            self.executors[name] = ExecutorTally(identifier(name) or "unnamed", self.now)
        return self.executors[name]

    def _observations(self, entry: ListenerEvent) -> None:
        self.outcome.doubtful |= entry.hmtop_signalled
        for name in self.plugin.take(entry.hmtop_version, entry.hmtop_batches):
            self.executor(name)

    def _start(self, entry: ListenerEvent) -> None:
        self.name, self.user = entry.app_name[:200], entry.user[:100]
        self.id, self.attempt = identifier(entry.app_id) or self.id, identifier(entry.app_attempt_id)
        self.began = max(entry.timestamp / 1000, 0) or self.began

    def _end(self, entry: ListenerEvent) -> None:
        self.ended = True
        self.outcome.failed |= bool(entry.exit_code)

    def _log_start(self, entry: ListenerEvent) -> None:
        self.version = identifier(entry.spark_version)

    def _progress(self, entry: ListenerEvent) -> None:
        if entry.progress:
            self.streams.take(self.now, entry.progress)

    def _environment(self, entry: ListenerEvent) -> None:
        stated = dict(entry.spark_properties or {})
        if stated.get(keys.MASTER.name) == "yarn":
            stated[MAXIMUM_MB.name] = dict(entry.hadoop_properties or {}).get(MAXIMUM_MB.name, "")
        self.settings = keys.KEYS.allowed(keys.WHOLE | stated)
        self.id = self.id or identifier(stated.get("spark.app.id"))
        command = dict(entry.system_properties or {}).get("sun.java.command", "")
        self.stages.language = language_in(LogText(command))
        self.java = identifier((entry.jvm_information or {}).get("Java Version", "").partition(" ")[0])

    def _profile(self, entry: ListenerEvent) -> None:
        requests = entry.executor_resource_requests or {}
        stated = {
            key.name: f"{requests[name].amount}m" for name, key in _PROFILED.items() if name in requests
        }
        stated[keys.PROFILE.name] = str(entry.resource_profile_id)
        self._profiles[entry.resource_profile_id] = stated if entry.resource_profile_id else {}

    def _added(self, entry: ListenerEvent) -> None:
        if (info := entry.executor_info) and not self.ended:
            executor = self.executor(entry.executor_id)
            executor.host, executor.added = info.host, max(entry.timestamp / 1000, 0) or executor.added
            executor.settings = {keys.CORES.name: str(info.total_cores)} | self._profiles.get(
                info.resource_profile_id, {}
            )

    def _block_manager(self, entry: ListenerEvent) -> None:
        if manager := entry.block_manager_id:
            executor = self.executor(manager.executor_id)
            executor.host = executor.host or manager.host
            executor.peaks[counters.UNIFIED] = max(entry.maximum_onheap_memory, 0)

    def _removed(self, entry: ListenerEvent) -> None:
        if executor := self.executors.get(entry.executor_id):
            executor.removed, reason = self.now, entry.removed_reason or ""
            if self.ended:
                return
            unexplained = self.outcome.executor_removed(entry.executor_id, self.now, reason)
            if self.outcome.died(entry.executor_id):
                executor.peaks[counters.CONCURRENT] = executor.peaks[counters.CONCURRENT] or executor.running
            elif unexplained and (killed := _KILLED.search(reason[:10_000])):
                executor.peaks[counters.UNEXPLAINED_KILL] = int(killed[1])
            elif unexplained and reason.startswith(_SILENCES):
                executor.peaks[counters.WENT_SILENT] = 1

    def _stage_submitted(self, entry: ListenerEvent) -> None:
        if info := entry.stage_info:
            self._reach(info.submission_time)
            session = msgspec.json.decode(entry.properties) if bytes(entry.properties)[:1] == b"{" else {}
            stage = self.stages.submitted(self.now, info, session)
            self.scripted = self.scripted or stage.scripted
            if not self.outcome.facts:  # what the code has set since
                self.settings |= keys.KEYS.allowed(
                    {k: str(v) for k, v in session.items() if k.startswith("spark.sql.")}
                )

    def _stage_completed(self, entry: ListenerEvent) -> None:
        if info := entry.stage_info:
            self._reach(info.completion_time)
            self.stages.completed(self.now, info)

    def _metrics(self, entry: ListenerEvent) -> None:
        updates = (update.executor_metrics for update in entry.executor_metrics_updated or ())
        for peaks in (entry.executor_metrics, *updates):
            self.executor(entry.executor_id).measure(self.now, peaks)

    def _task_start(self, entry: ListenerEvent) -> None:
        if info := entry.task_info:
            self._reach(info.launch_time)
            self.executor(info.executor_id).running += 1

    def _task_end(self, entry: ListenerEvent) -> None:
        if (info := entry.task_info) is None:
            return
        self._reach(info.finish_time)
        executor, stage = self.executor(info.executor_id), self.stages.get(entry.stage_id)
        executor.host = executor.host or info.host
        executor.measure(self.now, entry.task_executor_metrics)
        self._count(entry, executor, stage)
        if not entry.task_end_reason or entry.task_end_reason.reason == "Success":
            stage.succeeded += 1
            self.outcome.retrying.pop((entry.stage_id, info.index), None)
        elif self.outcome.task_failed(
            info.executor_id, self.now, (entry.stage_id, info.index), entry.task_end_reason
        ):
            executor.stage = stage
            executor.peaks[counters.CONCURRENT] = executor.peaks[counters.CONCURRENT] or executor.running
            stage.failed |= {info.index} if len(stage.failed) < 100 else set()
            stage.failed_on.add(executor.name)
        elif entry.task_end_reason.reason == "ExecutorLostFailure":
            stage.failed_on.add(executor.name)
        executor.running = max(executor.running - 1, 0)

    def _count(self, entry: ListenerEvent, executor: ExecutorTally, stage: StageTally) -> None:
        sums = executor.sums
        sums[counters.TASKS] += 1
        if (metrics := entry.task_metrics) is None:
            return
        sums[counters.TASK_MILLIS] += metrics.executor_run_time
        sums[counters.GC_MILLIS] += metrics.jvm_gc_time
        if metrics.memory_bytes_spilled:
            sums[counters.SPILLED] += metrics.memory_bytes_spilled
            executor.stage = executor.stage if self.outcome.died(executor.name) else stage
        if metrics.peak_execution_memory > executor.peaks[counters.TASK_EXECUTION]:
            executor.peaks[counters.TASK_EXECUTION] = metrics.peak_execution_memory
        stage.results += metrics.result_size
        if stage.results > 64 * MIB:
            peaks = self.executor(DRIVER).peaks
            if stage.results > peaks[counters.RESULTS]:
                peaks[counters.RESULTS] = stage.results
                peaks[counters.ALL_RESULTS] = stage.results * stage.tasks // (stage.succeeded + 1)
        if (read := metrics.shuffle_read_metrics) and (
            size := read.remote_bytes_read + read.local_bytes_read
        ) > 0:
            stage.read(size)

    def _query_start(self, entry: ListenerEvent) -> None:
        self.stages.query_started(self.now, entry)
        self._job_start(entry)

    def _query_end(self, entry: ListenerEvent) -> None:
        self.stages.query_ended(self.now, entry)
        self._job_end(entry)

    def _job_start(self, entry: ListenerEvent) -> None:
        self.outcome.open_jobs += 1

    def _job_end(self, entry: ListenerEvent) -> None:
        result = entry.job_result
        self.outcome.open_jobs -= 1
        if (thrown := result and result.exception) or entry.error_message:
            self.outcome.job_failed(self.now, thrown or Thrown(message=entry.error_message), bool(result))
            if DRIVER in self.outcome.facts:
                self.executor(DRIVER)
