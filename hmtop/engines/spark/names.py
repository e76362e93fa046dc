"""Spark's JVMs, by their command lines, and the names that hmtop gives them."""

import re
from collections.abc import Iterable
from itertools import pairwise

from hmtop.engines.spark import keys
from hmtop.events.jvm import Role
from hmtop.jvm.command import JavaCommand

DRIVER = "driver"
"""Spark's executor ID for it, and its kind."""
EXECUTOR = "executor"
TASK_THREAD = "Executor task l"
_SCHEDULER_THREAD = "dag-scheduler-e"
_SPARK = "org.apache.spark."
_EXECUTORS = {
    f"{_SPARK}executor.YarnCoarseGrainedExecutorBackend": "yarn",
    f"{_SPARK}scheduler.cluster.k8s.KubernetesExecutorBackend": "k8s",
    f"{_SPARK}executor.CoarseGrainedExecutorBackend": "standalone",
}
_SUBMIT = f"{_SPARK}deploy.SparkSubmit"
_CLUSTER_DRIVERS = {
    f"{_SPARK}deploy.yarn.ApplicationMaster": "yarn",
    f"{_SPARK}deploy.worker.DriverWrapper": "standalone",
}
_SETTING_FLAGS = {
    "--master": keys.MASTER.name,
    "--deploy-mode": keys.DEPLOY_MODE.name,
    "--name": "spark.app.name",
    "--executor-memory": keys.MEMORY[EXECUTOR].name,
    "--driver-memory": keys.MEMORY[DRIVER].name,
    "--executor-cores": keys.CORES.name,
    "--num-executors": keys.INSTANCES.name,
}
_EXECUTOR_FLAGS = {"--cores": keys.CORES, "--resourceProfileId": keys.PROFILE}
_ID = re.compile(r"[\w.-]{1,100}", re.ASCII)


def role_of(command: JavaCommand, threads: Iterable[str]) -> Role | None:
    if command.main_class in _EXECUTORS:
        return "task"
    stated = stated_by(command) if command.main_class == _SUBMIT else {}
    # In cluster mode spark-submit only hands the application over.
    submits = stated.get(keys.DEPLOY_MODE.name) == "cluster" or {"--status", "--kill"} & {
        *command.arguments[:4]
    }
    if (command.main_class == _SUBMIT and not submits) or command.main_class in _CLUSTER_DRIVERS:
        return "local" if keys.manager_of(stated.get(keys.MASTER.name, "")) == "local" else "master"
    return "master" if _SCHEDULER_THREAD in threads else None


def flags_of(command: JavaCommand) -> list[tuple[str, str]]:
    words = [
        part for word in command.arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return [(flag, value) for flag, value in pairwise(words) if flag.startswith("-")]


def stated_by(command: JavaCommand) -> dict[str, str]:
    """The settings on a command line, secrets and all."""
    flags, stated = flags_of(command), dict(command.properties)
    stated |= {
        key: value
        for flag, pair in flags
        if flag in ("--conf", "-c")
        for key, _, value in [pair.partition("=")]
    }
    if manager := _EXECUTORS.get(command.main_class):
        # Spark 2 has one main class for all.
        manager = "yarn" if "spark.yarn.app.container.log.dir" in stated else manager
        own = {key.name: dict(flags).get(flag, "") for flag, key in _EXECUTOR_FLAGS.items()}
        return stated | {keys.MASTER.name: manager} | own
    if manager := _CLUSTER_DRIVERS.get(command.main_class):
        return stated | {keys.MASTER.name: manager, keys.DEPLOY_MODE.name: "cluster"}
    # Those of the application follow spark-submit's own.
    return stated | {_SETTING_FLAGS[flag]: value for flag, value in reversed(flags) if flag in _SETTING_FLAGS}


def identifier(text: str | None) -> str:
    return text if text and _ID.fullmatch(text) else ""


def attempt_name(application: str, executor: str) -> str:
    """A driver's is fixed before its application has an ID."""
    return DRIVER if executor == DRIVER else f"{application}/{executor}"


def executor_of(attempt: str) -> str:
    return attempt.rpartition("/")[2]


def application_of(container: str) -> str:
    match = re.match(r"container_(?:e\d+_)?(\d+_\d+)_", container, re.ASCII)
    return f"application_{match[1]}" if match else ""
