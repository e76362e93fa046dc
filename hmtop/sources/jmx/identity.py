"""What a remote agent says of its JVM, as events. Arguments may hold secrets, so few are kept."""

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.engines.follower import Follower
from hmtop.events.base import jvm_key
from hmtop.events.jvm import Attempt, Jvm
from hmtop.jvm import flags
from hmtop.jvm.command import parse_command
from hmtop.sources.jmx.conversion import geometry_of
from hmtop.sources.jmx.messages import Identity, Reading


def introduce(identity: Identity, reading: Reading, t: float) -> tuple[Jvm, Attempt | None, Follower]:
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
    engine, role = registry.recognise(command)
    follower = engine.follow(command, None, {})
    jvm = Jvm(
        t,
        key,
        host,
        pid,
        identity.started,
        role,
        command.main_class,
        user=identity.properties.get("user.name", "")[:100],
        java=identity.properties.get("java.version", "")[:40],
        engine=engine.name,
        heap=replace(seen, xmx=seen.xmx or stated.xmx, xms=stated.xms, region=stated.region),
        flags=kept,
        host_memory=identity.host_memory,
        cpus=identity.cpus,
    )
    return *follower.introduce(jvm), follower
