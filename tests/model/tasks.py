"""Shorthand for the model's inputs."""

from hmtop import api
from hmtop.events.jvm import Geometry
from hmtop.model import keys
from hmtop.model.inputs import Assumptions, TaskInputs
from hmtop.model.task import predict_task


def task(kind="map", settings=None, *, gc="parallel", overrides=None, assume=None, **fields):
    """A prediction on Hadoop 3 and Java 17, unless `fields` say otherwise. Keys go by any name."""
    fields = {"hadoop": "3", "java": "17", "heap": Geometry(gc), **fields}
    inputs = TaskInputs(kind, settings=_named(settings), **fields)
    return predict_task(inputs, Assumptions(_named(overrides), **(assume or {})))


def _named(settings):
    return keys.allowed({name: str(value) for name, value in (settings or {}).items()})


def origins(prediction):
    return {each.name: each.origin for each in prediction.inputs}


def findings(settings=None, **arguments):
    """The worst severity of each code."""
    return {each.code: each.severity for each in reversed(api.predict(settings, **arguments).findings)}
