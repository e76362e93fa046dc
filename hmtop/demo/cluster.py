"""Starts and stops the cluster, and submits jobs to it.

A ResourceManager, a NodeManager and a job history server share one JVM. Each application master and each task
is a JVM of its own, started by the NodeManager. There is no HDFS: input is generated as it is read, and
output is dropped.

It listens on loopback only. The shuffle service and the application masters have no setting for that, so a
small Java agent rewrites the address of every server socket, and stops the JVM if it cannot. Tasks run
without the agent.

YARN enforces the physical memory limit and not the virtual one. A task gets one attempt. To run an
experiment:

    with running_cluster() as cluster:
        cluster.submit(JOBS["leak"].having({"demo.map.seconds": 40})).wait()
"""

import contextlib
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from msgspec import Struct

from hmtop.demo import janitor
from hmtop.demo import site as settings
from hmtop.demo.build import Jdk, Progress, build, failure, find_jdk, quiet
from hmtop.demo.jobs import Job

_DAEMONS = ("ResourceManager", "NodeManager", "JobHistoryServer")
_DAEMONS_LOG = "daemons.log"


class Run:
    """A job, by the client JVM that submitted it and waits for it."""

    def __init__(self, job: Job, process: subprocess.Popen[bytes], console: Path) -> None:
        self.job = job
        self.process = process
        self.console = console
        """What `hadoop jar` would print, counters included."""

    @property
    def job_id(self) -> str | None:
        """None until it is submitted."""
        lines = self.console.read_text(errors="replace").splitlines()
        return next((line for line in lines if line.startswith("job_")), None)

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the job succeeded."""
        return self.process.wait(timeout) == 0


class Cluster(Struct, frozen=True):
    folder: Path
    jdk: Jdk
    settings: dict[str, str]

    @property
    def conf(self) -> Path:
        """Its HADOOP_CONF_DIR."""
        return self.folder / "conf"

    @property
    def resource_manager(self) -> str:
        return f"http://{self.settings[settings.RESOURCE_MANAGER]}"

    @property
    def node_manager(self) -> str:
        return f"http://{self.settings[settings.NODE_MANAGER]}"

    @property
    def history_server(self) -> str:
        return f"http://{self.settings[settings.HISTORY_SERVER]}"

    @property
    def environment(self) -> dict[str, str]:
        """A process started with this ends with the cluster."""
        return {**os.environ, "JAVA_HOME": str(self.jdk.home), janitor.MARK: str(self.folder)}

    def logs(self, job_id: str) -> Path:
        """Holds a folder for each of the job's containers."""
        return self.folder / "logs" / job_id.replace("job_", "application_")

    def history(self, job_id: str) -> Path | None:
        """The .jhist file, once the job has ended. Its _conf.xml is beside it."""
        return next((self.folder / "history").rglob(f"{job_id}-*.jhist"), None)

    def submit(self, job: Job, jdk: Jdk | None = None, local: bool = False) -> Run:
        """Returns at once. Tasks run on `jdk`, with the Hadoop release that suits it."""
        descriptor, console = tempfile.mkstemp(".log", "client-", self.folder)
        with os.fdopen(descriptor, "wb") as output:
            process = self.spawn(self.command(job, jdk, local), output, output)
        return Run(job, process, Path(console))

    def command(self, job: Job, jdk: Jdk | None = None, local: bool = False) -> list[str]:
        """The client's command line. In local mode the client runs the tasks, with the maps' JVM options."""
        jdk = jdk or self.jdk
        defines = {"mapreduce.job.name": job.name, **self.placement(jdk, local), **job.settings}
        if local:
            flags = shlex.split(str(defines.get("mapreduce.map.java.opts", "-Xmx512m")))
        else:
            flags = [*settings.LIGHT_JVM, "-Xmx128m"]
        arguments = [f"-D{key}={value}" for key, value in defines.items()]
        return [*self.java(jdk, flags), "hmtop.jobs.Main", *arguments, job.program]

    def spawn(self, command: list[str], out: IO[bytes] | int, errors: IO[bytes]) -> subprocess.Popen[bytes]:
        """In a session of its own: the janitor ends it, not the terminal."""
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=errors,
            start_new_session=True,
        )

    def placement(self, jdk: Jdk, local: bool = False) -> dict[str, str]:
        """The settings that make any client's job run here."""
        if local:
            return {
                "mapreduce.framework.name": "local",
                "mapreduce.jobtracker.staging.root.dir": f"{self.folder}/staging",
            }
        built = build(jdk.hadoop)
        return {
            "mapreduce.application.classpath": ",".join([str(self.conf), *built.classpath]),
            "mapreduce.admin.user.env": f"JAVA_HOME={jdk.home}",
            "yarn.app.mapreduce.am.admin.user.env": f"JAVA_HOME={jdk.home}",
            "yarn.app.mapreduce.am.admin-command-opts": shlex.join(settings.server_flags(jdk, built)),
            "yarn.app.mapreduce.am.command-opts": "-Xmx256m",
        }

    def java(self, jdk: Jdk, flags: Sequence[str]) -> list[str]:
        classpath = os.pathsep.join([str(self.conf), *build(jdk.hadoop).classpath])
        return [str(jdk.java), *flags, f"-Djava.io.tmpdir={self.folder}/tmp", "-cp", classpath]


@contextlib.contextmanager
def running_cluster(
    progress: Progress = quiet, memory_mb: int = 16384, site: Mapping[str, str] = {}
) -> Iterator[Cluster]:
    """A cluster whose processes and files are gone when the block ends, or this process does."""
    jdk = find_jdk()
    build(jdk.hadoop, progress)
    folder = Path(tempfile.mkdtemp(prefix="hmtop-demo-"))
    cleaner = janitor.start(folder)
    daemons = None
    try:
        cluster = Cluster(folder, jdk, {**settings.cluster_settings(folder, memory_mb), **site})
        (folder / "tmp").mkdir()
        settings.write_site(cluster.conf, cluster.settings)
        daemons = _start_daemons(cluster)
        for name in _DAEMONS:
            progress(f"Starting the {name}")
            if f"{name}\n".encode() not in (daemons.stdout or ()):
                raise failure(folder / _DAEMONS_LOG, f"the {name} did not start")
        yield cluster
    finally:
        cleaner.communicate()
        if daemons:
            daemons.communicate()


def _start_daemons(cluster: Cluster) -> subprocess.Popen[bytes]:
    flags = [*settings.server_flags(cluster.jdk, build(cluster.jdk.hadoop)), "-Xmx384m"]
    with (cluster.folder / _DAEMONS_LOG).open("wb") as log:
        return cluster.spawn(
            [*cluster.java(cluster.jdk, flags), "hmtop.cluster.Daemons"], subprocess.PIPE, log
        )
