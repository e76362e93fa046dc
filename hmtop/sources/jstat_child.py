"""The JDK's own jstat as a source: one long-lived process for each JVM."""

import os
import subprocess

from hmtop.events.jvm import Sample
from hmtop.formats.jstat import JstatParser
from hmtop.sources.jdk import find_jdk

_OPTIONS = ("-Duser.language=en", "-Duser.country=US", "-XX:+UseSerialGC", "-Xmx32m")
# jstat ignores a closed pipe, so a shell ends it when our end of its input closes, however we die.
_GUARD = '"$@" </dev/null & exec >&-; read line; kill $!; wait'


class Jstat:
    def __init__(self, jvm: str, counters_fd: int, interval: float) -> None:
        """It reads the file that we have opened and checked, so it works across namespaces and users."""
        jstat = [str(find_jdk() / "bin" / "jstat"), *(f"-J{option}" for option in _OPTIONS)]
        # Twice as often as we poll, or the two clocks would drift into polls that find nothing.
        period = f"{max(int(interval * 500), 10)}ms"
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "sh", *jstat, "-gc", f"file:///proc/self/fd/{counters_fd}", period],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[counters_fd],
            start_new_session=True,
        )
        assert self._process.stdout
        self._output = self._process.stdout.fileno()
        os.set_blocking(self._output, False)
        self._parser = JstatParser(jvm)
        self._partial = b""
        self.ended = False

    def sample(self, t: float, uptime: float) -> Sample | None:
        """The latest line since the last call."""
        try:
            data = os.read(self._output, 1 << 16)
        except BlockingIOError:
            return None
        self.ended = not data
        *lines, self._partial = (self._partial + data).split(b"\n")
        samples = [self._parser.feed(line.decode("ascii", "replace"), t, uptime) for line in lines]
        return next(filter(None, reversed(samples)), None)

    def close(self) -> None:
        with self._process:
            pass  # closes the pipes and waits
