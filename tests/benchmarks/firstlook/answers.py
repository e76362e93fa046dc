"""What hmtop says of a run, from each kind of evidence."""

import json
import re
import shlex

import msgspec
from click.testing import CliRunner

from hmtop.cli import hmtop
from tests.benchmarks.code.scoring import without_plugin
from tests.benchmarks.firstlook.outcome import TRACE, read_outcome
from tests.benchmarks.plugin.agreement import judged
from tests.benchmarks.spark.submit import event_log

EVIDENCE = "node", "plugin", "plain"


class Answer(msgspec.Struct, omit_defaults=True):
    flagged: bool = False
    """By `check`."""
    alerts: list[str] = []
    """Of every JVM, with those that were withdrawn."""
    warned: float | None = None
    """How far into its life the JVM that died had its first alert."""
    cause: str = ""
    rewrite: str = ""
    """The cure in code, where the first diagnosis leads with one."""
    settings: dict[str, str] = {}
    """What `advise --flags` prints."""


def answers(job, folder):
    sources = {"node": folder / TRACE}
    if job.spark != "hive":
        sources |= {"plugin": event_log(folder), "plain": without_plugin(folder)}
    life = _life(folder)
    return {name: answer(source, life) for name, source in sources.items()}


def answer(source, life=None):
    found = Answer(_hmtop("check", source).exit_code == 1, settings=_settings(source))
    first = next(iter(json.loads(_hmtop("advise", "--json", source).stdout)["diagnoses"]), None)
    if first:
        found.cause, found.rewrite = first["cause"], first["advice"][0] if first["example"] else ""
    monitor, shares = judged(source), []
    for view in monitor.snapshot().tasks:
        task = monitor._tasks[view.key]
        for alert in (*task.alerts.values(), *(alert for alert, _ in task.withdrawn)):
            found.alerts.append(f"{view.name} {alert.code}")
            if life and life.name in (view.name, view.jvm):
                shares.append((alert.t - life.started) / (life.died - life.started))
    found.warned = round(min(shares), 2) if shares else None
    return found


class _Life(msgspec.Struct):
    name: str
    started: float
    died: float


def _life(folder):
    outcome = read_outcome(folder)
    name, monitor = {"executor": "exec-0"}.get(outcome.victim, outcome.victim), judged(folder / TRACE)
    for view in monitor.snapshot().tasks:
        if name in (view.name, view.jvm):
            return _Life(name, monitor._tasks[view.key].jvm.started, outcome.died)
    return None


def _settings(source):
    printed = _hmtop("advise", "--flags", source).stdout
    if lines := re.findall(r"^SET (.+?)=(.*);$", printed, re.M):
        return dict(lines)
    words = shlex.split(printed)
    assert set(words[::2]) <= {"--conf"}, printed
    return dict(word.split("=", 1) for word in words[1::2])


def _hmtop(*words):
    result = CliRunner().invoke(hmtop, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code in (0, 1), result.output
    return result
