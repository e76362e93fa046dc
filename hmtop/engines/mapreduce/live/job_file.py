"""Finding and reading a running task's job.xml."""

import contextlib
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from hmtop.engines.mapreduce.jobconf import JobConf, parse_job_xml
from hmtop.errors import HmtopError
from hmtop.formats.jobxml import MAX_BYTES
from hmtop.jvm.command import JavaCommand
from hmtop.system.procfs import Process

_LOCAL_JOB = re.compile(r"(.*/localRunner/[^/]+)/(?:jobcache/)?(job_local\d+_\d+)")


def read_job_conf(process: Process, path: str, command: JavaCommand, env: Mapping[str, str]) -> JobConf:
    """Raises HmtopError. YarnChild rewrites the file as it starts, so a first failure is no news."""

    def include(href: str) -> bytes | None:
        with contextlib.suppress(OSError):
            return process.read(posixpath.join(posixpath.dirname(path), href), MAX_BYTES)
        return None

    try:
        data = process.read(path, MAX_BYTES)
    except OSError as error:
        raise HmtopError(
            "job.xml", error.strerror or "unreadable", "Give the settings with --conf"
        ) from error
    return parse_job_xml(data, "job.xml", include=include, system=command.properties, env=env)


def find_local_job(
    process: Process, command: JavaCommand, user: str, started: float, job_id: str
) -> str | None:
    """LocalJobRunner keeps each job's settings in a folder that all of a user's local jobs share."""
    with contextlib.suppress(OSError):
        for match in filter(None, map(_LOCAL_JOB.match, process.open_files())):
            return f"{match[1]}/{match[2]}/{match[2]}.xml"
    properties = command.properties | command.job_properties
    temporary = properties.get("hadoop.tmp.dir", f"/tmp/hadoop-{user}")
    candidates = []
    for local in properties.get("mapreduce.cluster.local.dir", f"{temporary}/mapred/local").split(","):
        folder = Path(process.path(local))
        with contextlib.suppress(OSError):
            for path in folder.glob("localRunner/*/job_local*/job_local*.xml"):
                if path.stem == job_id or (not job_id and path.stat().st_mtime >= started):
                    candidates.append(posixpath.join(local, path.relative_to(folder)))
    return candidates[0] if len(candidates) == 1 else None
