"""One JVM, from the moment that it is found until it exits."""

import contextlib
import os
from collections.abc import Mapping

import psutil
from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Collection, Exit, Jvm, LogFact, Problem, Sample
from hmtop.events.python import PythonGrowth
from hmtop.jvm.command import parse_command
from hmtop.sources.describe import describe, environment, with_counters
from hmtop.sources.discovery import ProcessTable, memory_of, since_boot
from hmtop.sources.heapreader import HeapReader
from hmtop.sources.python import PythonWatch
from hmtop.sources.tail import Logs
from hmtop.sources.threads import ThreadNames
from hmtop.sources.watch import Watch
from hmtop.system.cgroups import Cgroups
from hmtop.system.procfs import Process, bytes_read, parse_statm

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
        self._cgroups = Cgroups(pid)
        self.jvm = describe(t, process, self._command, found.username(), self._env, self._cgroups)
        self._follower = registry.GENERIC.follow(self._command, process, self._env)
        self._logs = Logs(process, self.jvm.jvm, self._command)
        self._recognise({})
        self.shown = asked_for or self._follower.shows(self.jvm, {})
        """Others are followed quietly, since they may yet run tasks."""
        self.settled = False
        """Its heap has been read, or the reason that it cannot be is known."""
        self.told: list[Event] = []
        """What a recording that starts now must be told first."""
        self._heap = HeapReader(process, watch)
        self._threads = ThreadNames(pid)
        self._sent_jvm: Jvm | None = None
        self._sent_problems: dict[str, str] = {}
        self._shell = self._find_shell()
        self._python = PythonWatch(pid, self.jvm.jvm)
        # A descriptor stays with its process, so a reused PID reads as an exit.
        self._statm = os.open(f"/proc/{pid}/statm", os.O_RDONLY | os.O_CLOEXEC)

    def _find_shell(self) -> set[int]:
        """YARN counts the `bash -c` that launched the task."""
        parent = self._table.stats[self._process.pid].parent
        stat = self._table.stats.get(parent)
        if stat and stat.name in _SHELLS and self.jvm.role != "other":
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
        if not self.jvm.engine and self._threads.names is not self._asked_with:
            self._recognise(self._threads.names)
        self.shown |= self._follower.shows(self.jvm, self._threads.names)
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
        events += self._python.news(t)
        events += self._changed([*problems, *self._follower.problems(t, uptime, self._logs.found)])
        self._remember(events)
        self.settled |= bool(sample or heap.failure[0]) and self._follower.settled
        if sample or not (heap.counters or jmx_on):
            events.append(
                self._with_memory(sample or Sample(t, self.jvm.jvm, uptime, "perf"), t, uptime, memory)
            )
        return events

    def _recognise(self, threads: Mapping[str, str]) -> None:
        self._asked_with = threads
        engine, role = registry.recognise(self._command, threads.values())
        if role != "other":
            self._follower = engine.follow(self._command, self._process, self._env)
            self.jvm = self._follower.introduce(replace(self.jvm, role=role, engine=engine.name))[0]
            self._logs.engine = engine

    def _tell(self, t: float, uptime: float) -> list[Event]:
        """What has changed, in the order that the monitor needs it."""
        logged = self._logs.poll(t, self._follower.log_paths(), self.jvm.started)
        self.jvm = self._follower.describe(t, uptime, self.jvm)
        told: list[Event] = []
        if self.jvm is not self._sent_jvm:
            # A task that was running before we were has a past, which its log tells.
            self.jvm = self._sent_jvm = replace(self.jvm, t=min(t, logged[0].t) if logged else t)
            told.append(self.jvm)
        return [*told, *self._follower.tell(t, self._threads.names, logged)]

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
            if not isinstance(event, Collection | PythonGrowth):
                self.told.append(event)
        if len(self.told) > _MAX_REMEMBERED:  # the start and the present decide the phase and the limits
            del self.told[_MAX_REMEMBERED // 4 : _MAX_REMEMBERED // 2]

    def _with_memory(self, sample: Sample, t: float, uptime: float, own: tuple[int, int]) -> Sample:
        pid = self._process.pid
        children = self._table.descendants(next(iter(self._shell), pid)) | self._table.descendants(pid)
        children_rss, children_vsize = memory_of(children - {pid}, forked_from=own[1])
        shell_rss, shell_vsize = memory_of(self._shell)
        parent = {stat.parent} if (stat := self._table.stats.get(pid)) and self.jvm.role != "task" else set()
        return replace(
            sample,
            t=t,
            uptime=uptime,
            rss=own[0] + children_rss + shell_rss,
            vsize=own[1] + children_vsize + shell_vsize,
            children_rss=children_rss or None,
            python=self._python.take(children | parent) if self.jvm.engine == "spark" else None,
            bytes_read=bytes_read(pid) if self._follower.reads_one_input else None,
        )

    def finish(self, t: float) -> list[Event]:
        """Its last words, and its exit."""
        if self._sent_jvm is None:
            return []
        last_words = self._logs.poll(t, None, self.jvm.started)
        if self.jvm.container and self._cgroups.kills(self.jvm.container_id):
            # YARN sees only exit code 137, and the JVM had no time to say anything.
            last_words.append(LogFact(t, self.jvm.jvm, "killed", {"limit": self.jvm.container}, "physical"))
        return [*self._python.news(t), *last_words, Exit(t, self.jvm.jvm)]

    def close(self) -> None:
        self._heap.close()
        self._python.close()
        self._logs.close()
        self._follower.close()
        os.close(self._statm)
