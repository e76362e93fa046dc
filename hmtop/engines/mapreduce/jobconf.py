"""What a configuration says of a MapReduce job."""

from collections.abc import Mapping

from msgspec import Struct

from hmtop.engines.mapreduce import keys
from hmtop.formats.jobxml import Configuration, Include
from hmtop.jvm.options import words_of
from hmtop.redaction import REDACTED, redact

_LONGEST_OPTIONS = 8192
JOB_NAME, ATTEMPT_ID = "mapreduce.job.name", "mapreduce.task.attempt.id"
_ALIASES = {"mapred.job.name": JOB_NAME, "mapred.task.id": ATTEMPT_ID}
_UNKNOWN_TO_1 = {
    name for key in keys.KEYS.values() for name in (key.name, *key.old) if name != keys.name_in(key, 1)
}


class JobConf(Struct, frozen=True):
    settings: dict[str, str]
    """Allow-listed, expanded, under the newest names."""
    job_name: str = ""
    attempt: str = ""
    hadoop: int | None = None
    """The major version, where the keys give it away."""
    options: dict[str, str] = {}
    """The JVM options whole, with what may be secret concealed. They are for advice, and are never stored."""


def _guess_version(names: set[str]) -> int | None:
    """By the defaults that each version writes into every job.xml. A site file has too few to tell."""
    if keys.HEAP_RATIO.name in names:
        return 3
    if {"mapreduce.job.ubertask.maxreduces", "mapreduce.job.speculative.slowtaskthreshold"} <= names:
        return 2
    if keys.FRAMEWORK.name in names or keys.SORT_MB.name in names:
        return None
    return 1 if names & {keys.RECORD_PERCENT.name, "mapred.job.tracker"} else None


def parse_job_xml(
    data: bytes,
    name: str,
    *,
    include: Include | None = None,
    system: Mapping[str, str] = {},
    env: Mapping[str, str] = {},
) -> JobConf:
    configuration = Configuration()
    configuration.load(data, name, include)
    return job_conf(configuration, system, env)


def from_properties(properties: Mapping[str, str]) -> JobConf:
    """For a configuration that comes as names and values, as it does over REST."""
    configuration = Configuration()
    configuration.add(properties)
    return job_conf(configuration)


def job_conf(
    configuration: Configuration, system: Mapping[str, str] = {}, env: Mapping[str, str] = {}
) -> JobConf:
    hadoop = _guess_version(set(configuration.names()))
    resolved = configuration.resolve(keys.KEYS, _ALIASES, _UNKNOWN_TO_1 if hadoop == 1 else (), system, env)
    options = {
        name: redact(" ".join(words_of(value))) if len(value) < _LONGEST_OPTIONS else REDACTED
        for name, value in resolved.values.items()
        if name in keys.KEYS and keys.KEYS[name].type == "opts"
    }
    return JobConf(resolved.settings(), resolved.label(JOB_NAME), resolved.label(ATTEMPT_ID), hadoop, options)
