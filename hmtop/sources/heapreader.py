"""A JVM's heap readings from its counters, and the reason and remedy when there are none."""

from hmtop.events.jvm import Jvm, Problem, Sample
from hmtop.formats.hsperfdata import BadPerfData
from hmtop.sources.jstat_child import Jstat
from hmtop.sources.perf import PerfCounters
from hmtop.sources.watch import Watch
from hmtop.system.procfs import Process

_PATIENCE = 3.0  # seconds of uptime in which a JVM may not have made its file
_RETRY = 5.0
_USE_JMX = "press j, or use --source jmx"


class HeapReader:
    def __init__(self, process: Process, watch: Watch) -> None:
        self.counters: PerfCounters | None = None
        self.failure = "", ""
        self._process = process
        self._watch = watch
        self._jstat: Jstat | None = None
        self._next_try = 0.0

    def refresh(self, jvm: Jvm, uptime: float) -> None:
        if uptime < self._next_try:
            return
        try:
            if self.counters:
                self.counters.refresh()
            else:
                self.counters = PerfCounters(self._process)
            self.failure = "", ""
        except (OSError, BadPerfData) as error:
            self.close()
            if uptime > _PATIENCE or isinstance(error, PermissionError):
                self.failure = explain(error, jvm)
                self._next_try = uptime + _RETRY

    def sample(self, t: float, jvm: str, uptime: float) -> Sample | None:
        if not self.counters:
            return None
        if self._watch.source != "jstat":
            return self.counters.sample(t, jvm, uptime)
        self._jstat = self._jstat or Jstat(jvm, self.counters.fd, self._watch.interval)
        sample = self._jstat.sample(t, uptime)
        if self._jstat.ended:
            self.close()
            self.failure = "jstat ended", "It will be started again; --source perf needs no jstat"
            self._next_try = uptime + _RETRY
        return sample

    def problems(self, t: float, jvm: str) -> list[Problem]:
        stale = "", ""
        if self.counters and self.counters.stale:
            stale = (
                "This JVM updates its counters only when it collects",
                f"For readings in between, {_USE_JMX}",
            )
        return [Problem(t, jvm, "counters", *self.failure), Problem(t, jvm, "stale", *stale)]

    def close(self) -> None:
        if self._jstat:
            self._jstat.close()
        if self.counters:
            self.counters.close()
        self.counters = self._jstat = None


def explain(error: Exception, jvm: Jvm) -> tuple[str, str]:
    """The reason that a JVM's counters cannot be read, and the remedy."""
    if isinstance(error, PermissionError):
        return (
            f"It belongs to {jvm.user}, and its counters are private",
            f"Run hmtop as {jvm.user} or as root",
        )
    if isinstance(error, BadPerfData):
        return f"Its hsperfdata file is unusable: {error}", f"Instead, {_USE_JMX}"
    for flag in ("-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"):
        if flag in jvm.flags:
            return f"It runs with {flag}, so it publishes no counters", f"Drop that flag, {_USE_JMX}"
    return (
        "Its hsperfdata file is missing: /tmp is full or read-only, or a cleaner deleted it",
        f"Keep cleaners out of /tmp/hsperfdata_*; for now, {_USE_JMX}",
    )
