"""One JVM, from the moment that it is found until it exits."""

import contextlib
import os

import psutil
from msgspec.structs import replace

from hmtop.events import Event
from hmtop.events.jvm import Attempt, Collection, Exit, Jvm, LogFact, Problem, Sample, ThreadRole, Threads
from hmtop.formats.javacommand import parse_command
from hmtop.sources.attempts import Attempts
from hmtop.sources.describe import describe, environment, hadoop_version, with_counters
from hmtop.sources.discovery import ProcessTable, memory_of, since_boot
from hmtop.sources.heapreader import HeapReader
from hmtop.sources.procfs import Process, parse_statm
from hmtop.sources.tail import LogEvent, Logs
from hmtop.sources.threads import ThreadNames
from hmtop.sources.watch import Watch

_STARTING = 8.0
_NO_LOG = "Its syslog cannot be read, so the phase comes from thread names", "`hmtop doctor` says why"
_SHELLS = ("bash", "sh", "dash")
_MAX_REMEMBERED = 4000


class WatchedJvm:
    """Raises OSError or psutil.Error if the process goes while it is being looked at."""

    def __init__(self, t: float, pid: int, table: ProcessTable, watch: Watch, asked_for: bool) -> None:
        found = psutil.Process(pid)
        self._process = process = Process(pid)
        self._command = parse_command(found.cmdline()[1:])
        self._env = environment(found)
        self._table = table
        self._born = table.stats[pid].started
        self.jvm = describe(t, process, self._command, found.username(), self._env)
        self.shown = asked_for or self.jvm.role == "task"
        """Others are followed quietly, since they may yet run uber or local tasks."""
        self.settled = False
        """Its heap has been read, or the reason that it cannot be is known."""
        self.told: list[Event] = []
        """What a recording that starts now must be told first."""
        self._heap = HeapReader(process, watch)
        self._threads = ThreadNames(pid)
        self._attempts: Attempts | None = None
        self._logs: Logs | None = None
        self._sent_jvm: Jvm | None = None
        self._sent_attempt: Attempt | None = None
        self._sent_roles: tuple[ThreadRole, ...] = ()
        self._sent_problems: dict[str, str] = {}
        self._shell = self._find_shell()
        # A descriptor stays with its process, so a reused PID reads as an exit.
        self._statm = os.open(f"/proc/{pid}/statm", os.O_RDONLY | os.O_CLOEXEC)

    def _find_shell(self) -> set[int]:
        """YARN counts the `bash -c` that launched the task."""
        parent = self._table.stats[self._process.pid].parent
        stat = self._table.stats.get(parent)
        if stat and stat.name in _SHELLS and self._command.role != "other":
            with contextlib.suppress(psutil.Error):
                if self._command.main_class in " ".join(psutil.Process(parent).cmdline()):
                    return {parent}
        return set()

    def memory(self) -> tuple[int, int] | None:
        """The JVM's own RSS and virtual size, or None once it has exited."""
        try:
            rss, vsize = parse_statm(os.pread(self._statm, 128, 0))
        except (OSError, ValueError):
            return None
        return (rss, vsize) if vsize else None

    def poll(self, t: float, memory: tuple[int, int], jmx: Sample | None, jmx_on: bool) -> list[Event]:
        """`jmx` is a reading to use in place of the counters."""
        uptime = round(since_boot() - self._born, 3)
        heap = self._heap
        heap.refresh(self.jvm, uptime)
        self._threads.refresh(heap.counters.thread_stamp if heap.counters else None)
        self._notice_role()
        if not self.shown:
            return []
        if heap.counters and not self.jvm.java:
            self.jvm = with_counters(replace(self.jvm, t=t), heap.counters)
        # The heap is read before the logs but reported after them: whatever it holds has then been announced.
        sample = jmx if jmx_on else heap.sample(t, self.jvm.jvm, uptime)
        events = self._tell(t, uptime)
        problems = heap.problems(t, self.jvm.jvm)
        if jmx_on:
            problems = [Problem(t, problem.jvm, problem.topic) for problem in problems]
        if self.jvm.role == "task" and self._logs:
            missing = not self._logs.found and uptime > _STARTING
            problems.append(Problem(t, self.jvm.jvm, "log", *(_NO_LOG if missing else ())))
        events += self._changed([*problems, *([self._attempts.problem] if self._attempts else [])])
        self._remember(events)
        self.settled |= bool(sample or heap.failure[0])
        if sample or not (heap.counters or jmx_on):
            events.append(
                self._with_memory(sample or Sample(t, self.jvm.jvm, uptime, "perf"), t, uptime, memory)
            )
        return events

    def _notice_role(self) -> None:
        roles = self._threads.roles
        if self.jvm.role == "other" and ("local_map" in roles or "local_reduce" in roles):
            self.jvm = replace(self.jvm, role="local")
        self.shown |= self.jvm.role == "local" or "uber" in roles

    def _tell(self, t: float, uptime: float) -> list[Event]:
        """What has changed, in the order that the monitor needs it."""
        threads, hosts = self._threads, self.jvm.role == "local" or "uber" in self._threads.roles
        if self._attempts is None and (hosts or self.jvm.role == "task"):
            self._attempts = Attempts(self._process, self._command, self._env, replace(self.jvm, t=t))
        logged = self._read_logs(t)
        attempts = self._attempts
        told: list[Event] = []
        if attempts:
            attempts.read_settings(t, uptime < _STARTING)
            self._notice_hadoop(attempts, uptime)
        if self.jvm is not self._sent_jvm:
            # A task that was running before we were has a past, which its log tells.
            since = min([t, *(event.t for event in logged[:1])])
            self.jvm = self._sent_jvm = replace(self.jvm, t=since)
            told.append(self.jvm)
        if attempts and attempts.current.attempt and attempts.current is not self._sent_attempt:
            self._sent_attempt = attempts.current
            told.append(replace(attempts.current, t=min([t, *(event.t for event in logged[:1])])))
        for event in logged:
            if attempts and isinstance(event, LogFact) and event.code == "attempt":
                self._sent_attempt = attempts.logged(event.t, event.text)
                told.append(self._sent_attempt)
            else:
                told.append(event)
        if attempts:
            if self.jvm.role != "task":
                attempts.follow(t, threads)
            began = attempts.current is not self._sent_attempt
            if began:
                self._sent_attempt = attempts.current
                told.append(attempts.current)
            if threads.roles != self._sent_roles or began:
                self._sent_roles = threads.roles
                told.append(Threads(t, self.jvm.jvm, threads.roles))
        return told

    def _read_logs(self, t: float) -> list[LogEvent]:
        command, process = self._command, self._process
        gc_log = command.gc_log(process.nspid) if self._logs is None else None
        if self._logs is None and (self._attempts or command.log_dir or gc_log):
            self._logs = Logs(process, self.jvm.jvm, self.jvm.started, command.log_dir, gc_log)
        return self._logs.poll(t) if self._logs else []

    def _notice_hadoop(self, attempts: Attempts, uptime: float) -> None:
        """Its jars give the release, once it has opened them. Until then, the settings hint at it."""
        if "." not in self.jvm.hadoop and (
            uptime < 2 * _STARTING or self._sent_jvm is None or self._sent_attempt is None
        ):
            version = hadoop_version(self._process) or self.jvm.hadoop or str(attempts.hadoop or "")
            if version != self.jvm.hadoop:
                self.jvm = replace(self.jvm, hadoop=version)

    def _changed(self, problems: list[Problem]) -> list[Problem]:
        changed = [
            problem for problem in problems if problem.reason != self._sent_problems.get(problem.topic, "")
        ]
        self._sent_problems.update((problem.topic, problem.reason) for problem in changed)
        return changed

    def _remember(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Attempt) and any(
                isinstance(old, Attempt) and (old.attempt, old.serial) != (event.attempt, event.serial)
                for old in self.told
            ):
                self.told = [old for old in self.told if isinstance(old, Jvm | Problem)]
            if not isinstance(event, Collection):
                self.told.append(event)
        if len(self.told) > _MAX_REMEMBERED:  # the start and the present decide the phase and the limits
            del self.told[_MAX_REMEMBERED // 4 : _MAX_REMEMBERED // 2]

    def _with_memory(self, sample: Sample, t: float, uptime: float, own: tuple[int, int]) -> Sample:
        children = self._table.descendants(self._process.pid)
        children_rss, children_vsize = memory_of(children)
        shell_rss, shell_vsize = memory_of(self._shell)
        return replace(
            sample,
            t=t,
            uptime=uptime,
            rss=own[0] + children_rss + shell_rss,
            vsize=own[1] + children_vsize + shell_vsize,
            children_rss=children_rss or None,
        )

    def finish(self, t: float) -> list[Event]:
        """Its last words, and its exit."""
        if self._sent_jvm is None:
            return []
        return [*(self._logs.poll(t, last=True) if self._logs else []), Exit(t, self.jvm.jvm)]

    def close(self) -> None:
        self._heap.close()
        if self._logs:
            self._logs.close()
        os.close(self._statm)
