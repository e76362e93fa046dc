"""Runs Hive's queries one after another in one session, which takes half a minute to start."""

import contextlib
import threading

from tests.benchmarks.corpus.tools import jdk_of
from tests.hive import hive_session, opens

_SITE = {
    "hive.input.format": "org.apache.hadoop.hive.ql.io.HiveInputFormat",  # a map a file
    "hive.merge.mapfiles": "false",
    "hive.stats.autogather": "false",
}
_TURN = threading.Lock()
_OPEN = contextlib.ExitStack()
"""Never closed: a session ends with its cluster."""
_sessions = {}


class Query:
    """Stands in for the process of a client."""

    def __init__(self, cluster, release, settings, script, console):
        self.returncode = None
        jdk = jdk_of(release)
        admin = {key: " ".join([value, *opens(jdk)]) for key, value in settings.items() if ".admin." in key}
        unset = {f"mapreduce.{side}.java.opts": "-Dunset" for side in ("map", "reduce")}  # RESET leaves them
        settings = {**unset, **settings, **admin, "mapreduce.admin.user.env": f"JAVA_HOME={jdk.home}"}
        script = "".join(["RESET;", *(f"SET {key}={value};" for key, value in settings.items()), script])
        _TURN.acquire()
        self._thread = threading.Thread(target=self._run, args=(cluster, script, console), daemon=True)
        self._thread.start()

    def _run(self, cluster, script, console):
        succeeded = False
        try:
            if cluster.folder not in _sessions:
                _sessions[cluster.folder] = _OPEN.enter_context(hive_session(cluster, "mr", _SITE))
            result = _sessions[cluster.folder].run(script)
            console.write(result.console.encode())
            succeeded = result.succeeded
        finally:
            self.returncode = int(not succeeded)
            _TURN.release()

    def poll(self):
        return self.returncode

    def kill(self):
        """A query cannot be ended without its session."""

    def wait(self):
        self._thread.join()
        return self.returncode
