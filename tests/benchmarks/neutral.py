"""Takes this machine's names out of a recording that is to be kept."""

from msgspec.structs import replace

from hmtop.events.base import JvmRecord
from hmtop.events.jvm import Jvm

HOST = "node1"
USER = "demo"


def neutral(events):
    return [_renamed(event) if isinstance(event, JvmRecord) else event for event in events]


def _renamed(event):
    event = replace(event, jvm=f"{HOST}/{event.jvm.partition('/')[2]}")
    return replace(event, host=HOST, user=USER) if isinstance(event, Jvm) else event
