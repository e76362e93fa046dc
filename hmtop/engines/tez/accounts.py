"""Which saved JVMs are Tez's, with what the masters' logs add."""

from collections.abc import Sequence

from msgspec.structs import replace

from hmtop.engines.saved import SavedAttempt, SavedJvm
from hmtop.engines.tez import ids, keys
from hmtop.engines.tez.launch import container_behind
from hmtop.engines.tez.master_log import DagLog
from hmtop.events.jvm import Attempt, LogFact, Role


def accounts(saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
    master = DagLog()
    for dags in (reader.dags for each in saved for reader in each.readers):
        master.placed |= dags.placed
        master.deaths |= dags.deaths
        master.sizes |= dags.sizes
        master.names |= dags.names
    found = [_account(each, role, master) for each in saved if (role := _role(each))]
    present = {attempt for each in saved for reader in each.readers for attempt in reader.attempts}
    # The master's log alone still says that an attempt died, and when.
    return found + [_reported(attempt, master) for attempt in master.deaths if attempt not in present]


def _role(saved: SavedJvm) -> Role | None:
    launched = (ids.ROLES.get(command.main_class) for command in saved.commands)
    logged: set[Role] = {reader.role or "task" for reader in saved.readers if reader.own}
    return next(filter(None, launched), None) or min(logged, default=None)


def _account(saved: SavedJvm, role: Role, master: DagLog) -> SavedAttempt:
    session = saved.conf.resolve(keys.KEYS).settings() if saved.conf else {}
    attempts = {attempt for reader in saved.readers for attempt in reader.attempts}
    kills = [fact for attempt in attempts if (fact := master.deaths.get(attempt)) and fact.code == "killed"]
    sizes = [
        *(kill.values.get("limit") for kill in kills if kill.text == "physical"),
        *(container_behind(session, role, tuple(command.options)) for command in saved.commands),
    ]
    container = next(filter(None, sizes), None)
    hive = [LogFact(0, "", "processor", text="Hive")] * any(reader.dags.hive for reader in saved.readers)
    first = Attempt(
        0,
        "",
        "",
        "master" if role == "master" else None,
        settings=session,
        job_id=ids.application_of(saved.container),
    )
    asked = master.sizes.get(saved.container)
    return SavedAttempt(
        saved,
        role,
        first,
        container=container or asked,
        facts=[*hive, *kills],
        idle=not (saved.measured or attempts),
    )


def _reported(attempt: str, master: DagLog) -> SavedAttempt:
    death, (vertex, container) = master.deaths[attempt], master.placed[attempt]
    event = ids.attempt_event("", attempt, vertex)
    return SavedAttempt(
        SavedJvm(attempt, container, (), (), None, False, None),
        "task",
        replace(event, job_name=master.names.get(event.job_id, "")),
        container=(death.text == "physical" and death.values.get("limit")) or master.sizes.get(container),
        facts=[death],
    )
