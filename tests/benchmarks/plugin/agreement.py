"""What the event log alone says of each JVM, beside what the recorder on the node says of it."""

import re
from typing import NamedTuple

from hmtop.engines.spark.plugin.logged import EVENT
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions


class Pair(NamedTuple):
    application: str
    name: str
    node: object
    plugin: object
    withdrawn: list
    """The plugin's alerts that were raised and taken back."""
    life: float


def judged(path):
    return load([path], Assumptions(), warn=lambda _: None)


def pairs(folder):
    """A driver that ran several applications is one JVM on the node, so it is compared in its last."""
    on_node = {view.pid: view for view in judged(folder / "samples.jsonl.gz").snapshot().tasks}
    found = {}
    for log in sorted((folder / "events").glob("[!.]*"), key=lambda log: re.findall(r"\d{10,}", log.name)):
        monitor = judged(log)
        for view in monitor.snapshot().tasks:
            if node := on_node.get(view.pid):
                task = monitor._tasks[view.key]
                withdrawn = [alert.code for alert, _ in task.withdrawn if alert.code not in task.alerts]
                life = node.last_seen - task.jvm.started
                found[view.pid] = Pair(view.job_name, view.name, node, view, withdrawn, life)
    return list(found.values())


def logged_bytes(folder):
    files = (file for file in (folder / "events").rglob("*") if file.is_file() and file.name[0] != ".")
    return sum(len(line) for file in files for line in file.open("rb") if EVENT.encode() in line[:60])


def _answer(view):
    return view.verdict, view.diagnosis and view.diagnosis.cause


def _said(view):
    first = f"{view.alerts[0].code} at {view.alerts[0].at:.0f} s" if view.alerts else ""
    return " ".join(filter(None, (*_answer(view), first)))


def report(batches, root):
    everything, leaks, growth = [], [], []
    for batch in batches:
        folder = root / batch.half / batch.name
        found = pairs(folder)
        executors = sum(pair.life for pair in found if pair.name != "driver")
        growth.append(logged_bytes(folder) / 1000 / (executors / 3600))
        print(
            f"{batch.name}: the log grew by {growth[-1]:.0f} KB an executor-hour, the driver's rows included"
        )
        for pair in found:
            mark = " " if _answer(pair.node) == _answer(pair.plugin) else "!"
            notes = [
                *(f"withdrew {code}" for code in pair.withdrawn),
                *(p.reason for p in pair.plugin.problems),
            ]
            print(
                f" {mark} {pair.application:12} {pair.name:7} {pair.life:4.0f} s  node: {_said(pair.node):46}"
                f" plugin: {_said(pair.plugin)}  {'; '.join(notes)}"
            )
            if pair.application == "steady-leak" and pair.name == "exec-0":
                leaks.append(pair.plugin.alerts[0].at / pair.life if pair.plugin.alerts else 1)
        faults = {each.name for each in batch.applications if each.cause}
        everything += [(pair, pair.application in faults) for pair in found]
    same = sum(_answer(pair.node) == _answer(pair.plugin) for pair, _ in everything)
    healthy = [pair for pair, faulty in everything if not faulty]
    caches = [pair for pair in healthy if pair.application == "full-cache" and pair.name != "driver"]
    new = sum(bool(pair.plugin.alerts and not pair.node.alerts) for pair in healthy)
    alerted = sum(bool(pair.plugin.alerts or pair.withdrawn) for pair in caches)
    print(f"\nThe same verdict and cause: {same} of {len(everything)} JVMs")
    print(f"New false alarms: {new} of {len(healthy)} healthy JVMs")
    print(f"Alerts raised and withdrawn on healthy JVMs: {sum(bool(pair.withdrawn) for pair in healthy)}")
    print(f"Full caches with any alert: {alerted} of {len(caches)}")
    print(f"Steady leaks were flagged at: {', '.join(f'{share:.0%}' for share in leaks)} of their lives")
    print(f"Growth of the log: {min(growth):.0f} to {max(growth):.0f} KB an executor-hour")
