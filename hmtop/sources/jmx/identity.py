"""What a remote agent says of its JVM, as events. Arguments may hold secrets, so few are kept."""

from msgspec.structs import replace

from hmtop.events.base import jvm_key
from hmtop.events.jvm import Attempt, Jvm
from hmtop.formats.javacommand import kind_of, parse_command
from hmtop.model import flags
from hmtop.sources.jmx.messages import Identity, Reading
from hmtop.sources.jmx.readings import geometry_of


def introduce(identity: Identity, reading: Reading, t: float) -> tuple[Jvm, Attempt | None]:
    number, _, host = identity.name[:300].rpartition("@")
    pid = int(number) if number.isdecimal() and len(number) < 10 else None
    words = identity.properties.get("sun.java.command", "").split()
    command = parse_command(["-jar", *words] if words and words[0].endswith(".jar") else words)
    kept = flags.heap_flags(identity.arguments)
    stated, seen = flags.geometry_of(kept), geometry_of(reading)
    if seen.collector == "parallel" and stated.xmx and seen.old_max and stated.xmx > seen.old_max:
        # Its eden and survivor limits move as it resizes them, and need not add up to New.
        seen = replace(seen, xmx=stated.xmx, new_max=stated.xmx - seen.old_max)
    key = jvm_key(host, pid, identity.started)
    jvm = Jvm(
        t,
        key,
        host,
        pid,
        identity.started,
        command.role,
        command.main_class,
        user=identity.properties.get("user.name", "")[:100],
        java=identity.properties.get("java.version", "")[:40],
        hadoop="1" if command.is_hadoop_1 else "",
        heap=replace(seen, xmx=seen.xmx or stated.xmx, xms=stated.xms, region=stated.region),
        flags=kept,
        host_memory=identity.host_memory,
        cpus=identity.cpus,
    )
    return jvm, Attempt(t, key, command.attempt, kind_of(command.attempt)) if command.attempt else None
