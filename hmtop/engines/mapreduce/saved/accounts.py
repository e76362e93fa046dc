"""Which attempt each JVM's saved files tell of, with what the masters' logs add."""

import re
from collections.abc import Sequence
from functools import cache

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.ids import ATTEMPT, attempt_in, job_of, kind_of
from hmtop.engines.mapreduce.jobconf import JobConf, job_conf
from hmtop.engines.mapreduce.saved.masterlog import MasterLog
from hmtop.engines.saved import SavedAttempt, SavedJvm
from hmtop.events.jvm import Attempt, LogFact


def accounts(saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
    master, read = MasterLog(), cache(job_conf)
    for reader in (reader for each in saved for reader in each.readers):
        master.attempts |= reader.master.attempts
        master.kills |= reader.master.kills
        master.reduces |= reader.master.reduces
    found = [_account(each, read(each.conf) if each.conf else JobConf({}), master) for each in saved]
    present = {account.attempt.attempt for account in found if account}
    for attempt in (attempt for attempt in master.kills if attempt not in present):
        # The master's log alone still says that it was killed, and when.
        found.append(_account(SavedJvm(attempt, "", (), (), None, False, None), JobConf({}), master))
    return [account for account in found if account]


def _account(saved: SavedJvm, conf: JobConf, master: MasterLog) -> SavedAttempt | None:
    role = next((reader.role for reader in saved.readers if reader.role), None)
    name, kind = ("", None) if role else _attempt(saved, conf, master)
    logged = max((reader.hadoop or 0 for reader in saved.readers), default=0)
    if not (role or kind or logged or conf.settings or conf.job_name):
        return None
    # A log tells 1 from the rest for certain, and a job.xml tells 2 from 3 better.
    hadoop = logged if logged == 1 or (logged and conf.hadoop in (None, 1)) else conf.hadoop
    facts = [LogFact(0, "", "reduces", {"count": 0})] * (
        kind == "map" and master.reduces.get(job_of(name)) == 0
    )
    kill = master.kills.get(name)
    options = (
        conf.settings.get(keys.OPTS[kind].name, conf.settings.get(keys.CHILD_OPTS.name))
        if kind in keys.OPTS
        else ""
    )
    return SavedAttempt(
        saved,
        role or ("task" if kind else "other"),
        Attempt(0, "", name, kind, conf.job_name, conf.settings),
        str(hadoop or ""),
        tuple((options or "").split()),
        kill.values.get("limit") if kill and kill.text == "physical" else None,
        [*facts, kill] if kill else facts,
        idle=role == "master" and not saved.measured,
    )


def _attempt(saved: SavedJvm, conf: JobConf, master: MasterLog) -> tuple[str, str | None]:
    logged = next((reader.kind for reader in saved.readers if reader.kind), None)
    names = [*map(attempt_in, saved.commands), *(reader.attempt for reader in saved.readers)]
    names += [master.attempts.get(saved.container, ""), saved.label]
    names += [conf.attempt] if logged in (None, kind_of(conf.attempt)) else []  # it may be another attempt's
    name = next((name for name in names if re.fullmatch(ATTEMPT, name, re.ASCII)), "")
    return name, saved.kind or logged or kind_of(name)
