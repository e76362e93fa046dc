"""Dumps of real JVMs whose heaps have a known shape. See adapters/testjvm/Shapes.java."""

from hmtop.events.base import jvm_key
from hmtop.events.jvm import Jvm
from hmtop.sources.attach import Attachment
from hmtop.system.procfs import start_time
from tests.jvms import Jvms


def jvm_of(pid):
    return Jvm(0, jvm_key("here", pid, start_time(pid)), "here", pid, 0)


def dump_live(pid, path):
    """Returns the total of `jmap -histo:live`."""
    with Attachment(jvm_of(pid)) as target:
        histogram = target.run("inspectheap", "-live", timeout=200)
        target.run("dumpheap", str(path), "-live", timeout=200)
    return int(histogram.split()[-1])


def dump_shapes(path, *flags, version=None, **shapes):
    with Jvms() as jvms:
        arguments = [f"{shape}={number}" for shape, number in shapes.items()]
        return dump_live(jvms.start(*flags, version=version, main="Shapes", args=arguments).pid, path)
