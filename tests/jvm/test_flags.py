"""Against what the JVM itself makes of the flags."""

import re
import subprocess

import pytest

from hmtop.jvm.flags import geometry_of, heap_flags, refusals
from hmtop.jvm.layout import Host, complete
from hmtop.text import GIB
from tests.jvms import java_home

pytestmark = pytest.mark.jvm


def java(*flags, version=None):
    command = [java_home(version) / "bin" / "java", *flags, "-XX:+PrintFlagsFinal", "-version"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "options", ["-XX:MaxRAM=3g -XX:MaxRAMPercentage=62.5", "-XX:MaxRAM=400m", "-XX:MaxRAM=200m"]
)
def test_a_heap_with_no_xmx_is_a_share_of_the_memory(options):
    flags = heap_flags(["-XX:+UseSerialGC", *options.split()])
    real = int(re.search(r" MaxHeapSize += (\d+)", java(*flags).stdout)[1])
    assert complete(geometry_of(flags), flags, Host(17, 16 * GIB, 2)).xmx == real


@pytest.mark.parametrize("version", [11, 17])
@pytest.mark.parametrize("flag", ["-XX:+UseConcMarkSweepGC", "-XX:+UseParNewGC", "-XX:+UseParallelOldGC"])
def test_a_removed_collector_is_refused(version, flag):
    failed = java(flag, version=None if version == 17 else version).returncode != 0
    assert any(refusals([flag], version)) == failed
