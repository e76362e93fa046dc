"""Shorthand for the model's inputs."""

from hmtop import api
from hmtop.engines import registry
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.syslog import SyslogReader
from hmtop.events.jvm import Geometry
from hmtop.formats.tasklog.parser import TaskLogParser
from hmtop.model.assumptions import Assumptions


def task(kind="map", settings=None, *, gc="parallel", overrides=None, assume=None, **fields):
    """A prediction on Hadoop 3 and Java 17, unless `fields` say otherwise. Keys go by any name."""
    fields = {"hadoop": "3", "java": "17", "heap": Geometry(gc), **fields}
    inputs = AttemptInputs(kind, settings=_named(settings), **fields)
    return predict_task(inputs, Assumptions(_named(overrides), **(assume or {})))


def _named(settings):
    return keys.KEYS.allowed({name: str(value) for name, value in (settings or {}).items()})


def origins(prediction):
    return {each.name: each.origin for each in prediction.inputs}


def findings(settings=None, **arguments):
    """The worst severity of each code."""
    return {each.code: each.severity for each in reversed(api.predict(settings, **arguments).findings)}


def syslog_parser(jvm, utc_offset=None, reader=None):
    return TaskLogParser(jvm, [reader or SyslogReader(jvm)], registry.RELAYS, utc_offset, registry.guard_in)
