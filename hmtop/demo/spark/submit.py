"""Starts a driver, with a standalone master and workers inside it or on the demo's YARN."""

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from hmtop.demo import janitor
from hmtop.demo.build import Jdk

APPLICATIONS = "hmtop.spark.Applications"
SKIP_VERIFYING = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
LIGHT_DRIVER = f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=256m {SKIP_VERIFYING}"
_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": LIGHT_DRIVER,
    "spark.task.maxFailures": "1",
    "spark.ui.showConsoleProgress": "false",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "180s",
}


class Spark(Struct, frozen=True):
    """A Spark to submit to. Its home is a scratch folder, since workers write their executors' logs there."""

    home: Path
    jdk: Jdk

    @property
    def environment(self) -> dict[str, str]:
        core = next((self.home / "jars").glob("spark-core_*"))
        own = {key: value for key, value in os.environ.items() if not key.startswith(("SPARK_", "HADOOP_"))}
        return own | {
            "JAVA_HOME": str(self.jdk.home),
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_DIRS": str(self.home / "tmp"),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "SPARK_SCALA_VERSION": core.name.removeprefix("spark-core_").partition("-")[0],
            janitor.MARK: str(self.home),
        }

    def submit(
        self, words: Sequence[str], settings: Mapping[str, object], console: Path, env: Mapping[str, str] = {}
    ) -> subprocess.Popen[bytes]:
        """What `spark-submit` does. Maven's Spark has its launcher, but not its scripts."""
        environment = self.environment | dict(env)
        stated = (
            word
            for key, value in (_SETTINGS | dict(settings)).items()
            for word in ("--conf", f"{key}={value}")
        )
        launcher = [
            str(self.jdk.java),
            *shlex.split(LIGHT_DRIVER),
            "-XX:-UsePerfData",
            "-cp",
            f"{self.home}/jars/*",
        ]
        launcher += ["org.apache.spark.launcher.Main", "org.apache.spark.deploy.SparkSubmit", *stated, *words]
        printed = subprocess.run(launcher, env=environment, capture_output=True, text=True, check=True).stdout
        with console.open("wb") as output:
            return subprocess.Popen(
                printed.rpartition("\0\n")[2].split("\0")[:-1],
                cwd=self.home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )


def ui_address(console: Path) -> str:
    """Of the driver that writes to it. Empty until it has said."""
    ports = re.findall(rb"'SparkUI' on port (\d+)", console.read_bytes())
    return f"http://127.0.0.1:{int(ports[-1])}" if ports else ""


@contextlib.contextmanager
def scratch_spark(installed: Path, jdk: Jdk) -> Iterator[Spark]:
    """Its processes and files are gone when the block ends, or this process does."""
    home = Path(tempfile.mkdtemp(prefix="hmtop-demo-"))
    cleaner = janitor.start(home)
    try:
        (home / "tmp").mkdir()
        for name in ("jars", "python"):
            (home / name).symlink_to(installed / name)
        yield Spark(home, jdk)
    finally:
        cleaner.communicate()
