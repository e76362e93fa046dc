"""The cluster's configuration. Task memory settings keep Hadoop's defaults."""

import errno
import random
import socket
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from hmtop.demo.build import Build, Jdk
from hmtop.demo.janitor import MARK

HOST = "localhost"
RESOURCE_MANAGER = "yarn.resourcemanager.webapp.address"
NODE_MANAGER = "yarn.nodemanager.webapp.address"
HISTORY_SERVER = "mapreduce.jobhistory.webapp.address"
_ADDRESSES = (
    RESOURCE_MANAGER,
    NODE_MANAGER,
    HISTORY_SERVER,
    "yarn.resourcemanager.address",
    "yarn.resourcemanager.scheduler.address",
    "yarn.resourcemanager.resource-tracker.address",
    "yarn.resourcemanager.admin.address",
    "yarn.nodemanager.address",
    "yarn.nodemanager.localizer.address",
    "mapreduce.jobhistory.address",
    "mapreduce.jobhistory.admin.address",
)
_PORTS = range(10_000, 32_768)
"""Below those that the kernel hands out, which any connection could take before the daemons are up."""

_LOG4J = """\
log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p [%t] %c: %m%n
"""

QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")
"""Optimising and verifying are about half of the CPU that a short-lived Hadoop JVM uses."""
LIGHT_JVM = (
    *QUICK_START,
    "-XX:+UseSerialGC",
    "-Xms96m",
    "-XX:MetaspaceSize=128m",
    "-Djava.net.preferIPv4Stack=true",
)
"""For everything but tasks: these JVMs mostly start up and wait."""


def server_flags(jdk: Jdk, build: Build) -> list[str]:
    """For the JVMs that listen: the daemons and the application masters."""
    opens = ["--add-opens=java.base/java.lang=ALL-UNNAMED"] if jdk.release > 8 else []  # for Guice
    return [*LIGHT_JVM, *opens, f"-javaagent:{build.jar}"]


def cluster_settings(folder: Path, memory_mb: int) -> dict[str, str]:
    addresses = zip(_ADDRESSES, _free_ports(len(_ADDRESSES)), strict=True)
    return {
        **{key: f"{HOST}:{port}" for key, port in addresses},
        "hadoop.tmp.dir": f"{folder}/tmp",
        "yarn.node-attribute.fs-store.root-dir": f"file://{folder}/attributes",
        "yarn.resourcemanager.hostname": HOST,
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "500",
        "yarn.resourcemanager.am.max-attempts": "1",
        "yarn.resourcemanager.max-completed-applications": "200",
        "yarn.scheduler.minimum-allocation-mb": "64",
        "yarn.scheduler.maximum-allocation-mb": str(memory_mb),
        "yarn.scheduler.capacity.schedule-asynchronously.enable": "false",  # it polls 200 times a second
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": "100",
        "yarn.scheduler.capacity.maximum-am-resource-percent": "0.5",
        "yarn.nodemanager.hostname": HOST,
        "yarn.nodemanager.resource.memory-mb": str(memory_mb),
        "yarn.nodemanager.local-dirs": f"{folder}/local",
        "yarn.nodemanager.log-dirs": f"{folder}/logs",
        "yarn.nodemanager.aux-services": "mapreduce_shuffle",
        "yarn.nodemanager.env-whitelist": f"JAVA_HOME,PATH,LANG,TZ,{MARK}",
        "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "100",
        # Without this, recent releases leave the physical limit to cgroups, which are off.
        "yarn.nodemanager.resource.memory.enforced": "false",
        # Off on most clusters: an idle JVM's reservations alone exceed a small container's limit.
        "yarn.nodemanager.vmem-check-enabled": "false",
        "yarn.app.mapreduce.am.staging-dir": f"{folder}/staging",
        "yarn.app.mapreduce.am.resource.mb": "512",
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": "500",
        "yarn.app.mapreduce.am.job.node-blacklisting.enable": "false",
        "mapreduce.framework.name": "yarn",
        "mapreduce.shuffle.port": "0",
        "mapreduce.jobhistory.intermediate-done-dir": f"{folder}/history/intermediate",
        "mapreduce.jobhistory.done-dir": f"{folder}/history/done",
        "mapreduce.client.completion.pollinterval": "500",
        "mapreduce.jvm.add-opens-as-default": "false",  # it goes by the NodeManager's JDK, not the task's
        "mapreduce.map.maxattempts": "1",
        "mapreduce.reduce.maxattempts": "1",
        "mapreduce.map.speculative": "false",
        "mapreduce.reduce.speculative": "false",
    }


def write_site(conf: Path, settings: Mapping[str, str]) -> None:
    """Writes a folder that HADOOP_CONF_DIR can name."""
    conf.mkdir()
    (conf / "log4j.properties").write_text(_LOG4J)
    sites = {name: ElementTree.Element("configuration") for name in ("core", "yarn", "mapred", "capacity")}
    for key, value in settings.items():
        entry = ElementTree.SubElement(sites[_site_of(key)], "property")
        ElementTree.SubElement(entry, "name").text = key
        ElementTree.SubElement(entry, "value").text = value
    for name, site in sites.items():
        ElementTree.indent(site)
        file = "capacity-scheduler.xml" if name == "capacity" else f"{name}-site.xml"
        ElementTree.ElementTree(site).write(conf / file, encoding="utf-8")


def _site_of(key: str) -> str:
    """A key in the wrong file would be overridden by a later file of defaults."""
    if key.startswith(("mapreduce.", "yarn.app.mapreduce.")):
        return "mapred"
    if key.startswith("yarn.scheduler.capacity."):
        return "capacity"
    return "yarn" if key.startswith("yarn.") else "core"


def _free_ports(count: int) -> list[int]:
    ports: set[int] = set()
    while len(ports) < count:
        port = random.choice(_PORTS)
        with socket.socket() as trial:
            try:
                trial.bind(("127.0.0.1", port))
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                ports.add(port)
    return list(ports)
