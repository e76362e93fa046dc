"""Real Hive and Tez on the demo's YARN cluster. Hive's driver runs embedded, over Derby and local files.

with running_cluster() as cluster, hive_session(cluster, "tez") as hive:
    hive.run("CREATE TABLE t STORED AS ORC AS SELECT 1 AS n")
    hive.run("SET hive.tez.container.size=768; SELECT n, count(*) FROM t GROUP BY n").rows
"""

import contextlib
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from hmtop import paths
from hmtop.demo.build import Build, build, find_jdk
from hmtop.demo.site import LIGHT_JVM, server_flags

_OPENED = ("lang", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic", "util.regex", "io")


@dataclass(frozen=True)
class Result:
    succeeded: bool
    rows: list[str]
    console: str
    """What the client logged meanwhile."""

    @property
    def applications(self):
        """The YARN applications that the console names, in order."""
        numbers = re.findall(r"(?:application|job)_(\d+_\d{4,})", self.console)
        return [f"application_{number}" for number in dict.fromkeys(numbers)]


class Hive:
    """One session. On Tez it keeps its application master, and its containers for a while."""

    def __init__(self, process, folder):
        self._process = process
        self.folder = folder
        """Holds console.log, and hive-site.xml and tez-site.xml in conf/."""

    def run(self, script):
        """Runs statements that semicolons part, up to the first that fails. The rows are the last one's."""
        console = self.folder / "console.log"
        start = console.stat().st_size
        succeeded, rows = True, []
        for statement in filter(str.strip, script.split(";")):
            succeeded, rows = self._ask(" ".join(statement.split()))
            if not succeeded:
                break
        return Result(succeeded, rows, console.read_bytes()[start:].decode(errors="replace"))

    def _ask(self, statement):
        print(statement, file=self._process.stdin, flush=True)
        rows = []
        while (line := self._process.stdout.readline()).startswith("\t"):
            rows.append(line[1:-1])
        return line == "OK\n", rows


@contextlib.contextmanager
def hive_session(cluster, engine="tez", site=None, jdk=None, home=None):
    """`engine` is "tez" or "mr". Sessions that share a `home`, one at a time, share their tables."""
    jdk = jdk or default_jdk(cluster)
    folder = Path(tempfile.mkdtemp(prefix="hive-", dir=cluster.folder))
    wanted = {**_hive_settings(folder, home or folder), "hive.execution.engine": engine, **(site or {})}
    with (folder / "console.log").open("wb") as console:
        process = subprocess.Popen(
            [*_client(cluster, jdk, folder, wanted), "hmtop.hive.Statements"],
            cwd=folder,
            env={**cluster.environment, "JAVA_HOME": str(jdk.home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=console,
            text=True,
            start_new_session=True,
        )
    try:
        yield Hive(process, folder)
    finally:
        process.communicate()


def run_tez_example(cluster, arguments, site=None, jdk=None):
    """One of Tez's own examples, such as ["orderedwordcount", input, output]. Waits for its end."""
    jdk = jdk or default_jdk(cluster)
    folder = Path(tempfile.mkdtemp(prefix="tez-", dir=cluster.folder))
    wanted = {"tez.task.launch.env": f"JAVA_HOME={jdk.home}", **(site or {})}  # Hive passes on the mapper's
    command = [*_client(cluster, jdk, folder, wanted), "org.apache.tez.examples.ExampleDriver"]
    with (folder / "console.log").open("wb") as console:
        code = cluster.spawn([*command, *map(str, arguments)], console, console).wait()
    return Result(code == 0, [], (folder / "console.log").read_text(errors="replace"))


def default_jdk(cluster):
    """Hive 4.0 is made for Java 8, which `make jdks` installs. It runs up to 17 with packages opened."""
    eight = paths.cache() / "jdk" / "8"
    return find_jdk(eight) if eight.is_dir() else cluster.jdk


def opens(jdk):
    """The options that any JVM with Hive in it needs."""
    return [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in _OPENED if jdk.release > 8]


def build_hive():
    """Has Maven fetch Hive and Tez and compile adapters/hive, unless the cache is up to date."""
    source = paths.adapter("hive")
    folder = paths.cache() / "hive" / _digest([source / "artifacts.txt"])
    built = Build(folder / f"hmtop-hive-{_digest(source.rglob('*.java'))}.jar", folder / "lib")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock, tempfile.TemporaryDirectory(dir=folder) as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        project = Path(scratch, "project")
        if not built.libraries.exists():
            _fetch(source, project)
            (project / "target" / "dependency").rename(built.libraries)
        if not built.jar.exists():
            _compile(source, built, project / "classes")
    return built


def _digest(files):
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:10]


def _fetch(source, project):
    pom = ElementTree.parse(source / "pom.xml")
    for artifact in re.findall(r"^([^#\s]+):(\S+):(\S+)$", (source / "artifacts.txt").read_text(), re.M):
        item = ElementTree.SubElement(pom.find(".//artifactItems"), "artifactItem")
        for tag, text in zip(("groupId", "artifactId", "version"), artifact, strict=True):
            ElementTree.SubElement(item, tag).text = text
    project.mkdir()
    pom.write(project / "pom.xml")
    options = f"-XX:TieredStopAtLevel=1 {os.environ.get('MAVEN_OPTS', '')}"
    command = ["mvn", "--batch-mode", "--quiet", "dependency:copy"]
    subprocess.run(command, cwd=project, env={**os.environ, "MAVEN_OPTS": options}, check=True)


def _compile(source, built, classes):
    jdk = find_jdk()
    classes.mkdir(parents=True)
    flags = ["-proc:none", "-nowarn", *(["--release", "8"] if jdk.release > 8 else [])]
    javac = [jdk.home / "bin" / "javac", *flags, "-cp", f"{built.libraries}/*", "-d", classes]
    subprocess.run([*javac, *source.rglob("*.java")], check=True)
    Path(shutil.make_archive(classes, "zip", classes)).rename(built.jar)


def _classpath():
    built = build_hive()
    return [str(built.jar), f"{built.libraries}/*"]


def _client(cluster, jdk, folder, wanted):
    """Writes the settings, and returns a client's command line up to its main class."""
    conf = folder / "conf"
    conf.mkdir()
    everything = {**_placement(cluster, jdk, folder), **wanted}
    _write(conf / "tez-site.xml", {key: value for key, value in everything.items() if key.startswith("tez.")})
    _write(conf / "hive-site.xml", {k: value for k, value in everything.items() if not k.startswith("tez.")})
    classpath = os.pathsep.join([str(conf), str(cluster.conf), *_classpath()])
    flags = [*LIGHT_JVM, *opens(jdk), "-Xmx768m", f"-Djava.io.tmpdir={folder}"]
    return [str(jdk.java), *flags, "-cp", classpath]


def _write(file, values):
    site = ElementTree.Element("configuration")
    for key, value in values.items():
        entry = ElementTree.SubElement(site, "property")
        ElementTree.SubElement(entry, "name").text = key
        ElementTree.SubElement(entry, "value").text = str(value)
    ElementTree.indent(site)
    ElementTree.ElementTree(site).write(file, encoding="utf-8")


def _placement(cluster, jdk, folder):
    """Jars come from the cache, and masters listen on loopback. Tasks keep their default memory."""
    classpath = [str(cluster.conf), *_classpath()]
    master = shlex.join([*server_flags(jdk, build(cluster.jdk.hadoop)), *opens(jdk)])
    java_home = f"JAVA_HOME={jdk.home}"
    return {
        "tez.ignore.lib.uris": "true",
        "tez.cluster.additional.classpath.prefix": os.pathsep.join(classpath),
        "tez.staging-dir": f"{folder}/staging",
        "tez.am.launch.cluster-default.cmd-opts": master,
        "tez.am.launch.cmd-opts": "-Xmx320m",
        "tez.am.launch.env": java_home,
        "tez.task.launch.cluster-default.cmd-opts": shlex.join(
            ["-server", "-Djava.net.preferIPv4Stack=true", *opens(jdk)]
        ),
        "tez.am.tez-ui.webservice.enable": "false",
        "tez.am.task.max.failed.attempts": "1",
        "tez.am.node-blacklisting.enabled": "false",
        "mapreduce.application.classpath": ",".join(classpath),
        "mapreduce.admin.user.env": java_home,
        "mapreduce.admin.map.child.java.opts": shlex.join(["-Djava.net.preferIPv4Stack=true", *opens(jdk)]),
        "mapreduce.admin.reduce.child.java.opts": shlex.join(
            ["-Djava.net.preferIPv4Stack=true", *opens(jdk)]
        ),
        "yarn.app.mapreduce.am.admin.user.env": java_home,
        "yarn.app.mapreduce.am.admin-command-opts": master,
        "yarn.app.mapreduce.am.command-opts": "-Xmx256m",
    }


def _hive_settings(folder, home):
    return {
        "javax.jdo.option.ConnectionURL": f"jdbc:derby:{home}/metastore;create=true",
        "datanucleus.schema.autoCreateAll": "true",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": f"file://{home}/warehouse",
        "hive.exec.scratchdir": f"{folder}/scratch",
        "hive.exec.local.scratchdir": f"{folder}/local",
        "hive.downloaded.resources.dir": f"{folder}/resources",
        "hive.user.install.directory": f"file://{folder}/user",
        "hive.exec.submit.local.task.via.child": "false",  # it would need the `hadoop` script
        "hive.query.results.cache.enabled": "false",
        "hive.query.reexecution.enabled": "false",
        "hive.stats.column.autogather": "false",
        "hive.materializedview.rewriting": "false",
        "hive.server2.materializedviews.registry.impl": "DUMMY",
    }
