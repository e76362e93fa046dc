"""Which executor or driver each JVM's saved logs tell of."""

from collections.abc import Sequence

from hmtop.diagnosis.tracebacks import failed_call
from hmtop.engines.saved import SavedAttempt, SavedJvm
from hmtop.engines.spark import keys, names
from hmtop.engines.spark.call_sites import call_site
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.events.jvm import Attempt, LogFact, Role


def accounts(saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
    drivers = [reader for each in saved for reader in each.readers if reader.application_name]
    name, application = (
        (drivers[0].application_name, drivers[0].application) if len(drivers) == 1 else ("", "")
    )
    calls = [_failed_calls(each) for each in saved]
    # The call at which the only driver failed is that of its executors' deaths too.
    shared = [fact for own in calls for fact in own][:1] * (len(drivers) == 1)
    found = ((_account(each, name, application), own) for each, own in zip(saved, calls, strict=True))
    return [account._replace(facts=own or shared) for account, own in found if account]


def _failed_calls(saved: SavedJvm) -> list[LogFact]:
    sites = (call_site(failed_call("\n".join(reader.tracebacks))) for reader in saved.readers)
    return [
        LogFact(0, "", "failed_call", text=site.action, frames=(site.place,)) for site in sites if site.place
    ]


def _account(saved: SavedJvm, name: str, application: str) -> SavedAttempt | None:
    reader = next((reader for reader in saved.readers if reader.executor), None)
    command = next((command for command in saved.commands if names.role_of(command, ())), None)
    flags = dict(names.flags_of(command)) if command else {}
    executor = reader.executor if reader else names.identifier(flags.get("--executor-id"))
    if not executor:
        return None
    application = (
        names.application_of(saved.container) or names.identifier(flags.get("--app-id")) or application
    )
    kind = (reader and reader.kind) or EXECUTOR
    role: Role = "task" if executor != DRIVER else "master" if kind == DRIVER else "local"
    settings = keys.KEYS.allowed(names.stated_by(command)) if command else {}
    attempt = Attempt(0, "", names.attempt_name(application, executor), kind, name, settings, application)
    return SavedAttempt(saved, role, attempt, idle=role == "master" and not saved.measured)
