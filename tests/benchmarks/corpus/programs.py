"""The command line that submits a case to the demo's cluster."""

import os
import re
import shlex
from pathlib import Path

from hmtop.demo.site import LIGHT_JVM
from tests.benchmarks.corpus import inputs
from tests.benchmarks.corpus.hive_client import Query
from tests.benchmarks.corpus.tools import jdk_of, probe_flag, workload_jars

_CHILDREN = Path(__file__).with_name("children.py")
_TASK_FLAGS = "-Djava.net.preferIPv4Stack=true -Dhadoop.metrics.log.level=WARN"
"""Hadoop's default for the administrator's options, which is where the probe goes."""


def start(cluster, case, scratch, console, probes):
    """Returns the client's process. Output goes under `scratch`, and true live sets to `probes`."""
    if case.tool == "hive":
        return Query(cluster, case.jdk, _settings(case, probes), _script(case, scratch), console)
    return cluster.spawn(command(cluster, case, scratch, probes), console, console)


def command(cluster, case, scratch, probes=None):
    jdk = jdk_of(case.jdk)
    # With no HDFS, tasks would look for TeraSort's and Pig's cached files in the client's working directory.
    settings = cluster.placement(jdk) | {"mapreduce.job.working.dir": "file:///proc/self/cwd"}
    settings |= _settings(case, probes)
    return _COMMANDS[case.tool](cluster, jdk, settings, _script(case, scratch), scratch)


def _settings(case, probes):
    flags = " ".join([_TASK_FLAGS, *([probe_flag(probes)] if probes else [])])
    return {
        "mapreduce.job.name": case.name,
        "mapreduce.jobhistory.jhist.format": "json",
        "mapreduce.input.fileinputformat.split.minsize": 1 << 30,  # a map a file
        "mapreduce.admin.map.child.java.opts": flags,
        "mapreduce.admin.reduce.child.java.opts": flags,
        # Or the first task to fail would have the others killed.
        **({f"mapreduce.{case.fault.side}.failures.maxpercent": 100} if case.fault else {}),
        **case.settings,
    }


def _script(case, scratch):
    script = re.sub(r"<([a-z-]+-\d+)>", lambda found: str(inputs.folder_of(found[1])), case.script)
    return script.replace("<out>", f"{scratch}/out").replace("<child>", f"python3 {_CHILDREN}")


def _client(cluster, jdk, settings, jars):
    *java, classpath = cluster.java(jdk, [*LIGHT_JVM, "-Xmx512m"])
    jars = [str(jar) for pattern in jars for jar in sorted(workload_jars().glob(pattern))]
    key = "mapreduce.application.classpath"
    settings = {**settings, key: ",".join([settings[key], *jars])}
    return [*java, os.pathsep.join([classpath, *jars])], [
        f"-D{key}={value}" for key, value in settings.items()
    ]


def _example(cluster, jdk, settings, script, scratch):
    java, defines = _client(cluster, jdk, settings, ["hadoop-mapreduce-examples-*"])
    program, *arguments = shlex.split(script)
    return [*java, "org.apache.hadoop.examples.ExampleDriver", program, *defines, *arguments]


def _streaming(cluster, jdk, settings, script, scratch):
    java, defines = _client(cluster, jdk, settings, ["hadoop-streaming-*"])
    return [*java, "org.apache.hadoop.streaming.HadoopStreaming", *defines, *shlex.split(script)]


def _pig(cluster, jdk, settings, script, scratch):
    own = {"pig.temp.dir": scratch, "pig.noSplitCombination": "true", "pig.stats.notaskreport": "true"}
    java, defines = _client(cluster, jdk, own | settings, ["[!h]*.jar"])
    (scratch / "script.pig").write_text(script)
    return [
        *java,
        "org.apache.pig.Main",
        *defines,
        "-x",
        "mapreduce",
        "-l",
        str(scratch),
        f"{scratch}/script.pig",
    ]


_COMMANDS = {"example": _example, "streaming": _streaming, "pig": _pig}
