import pytest

from hmtop.events.jvm import Geometry
from hmtop.jvm.flags import geometry_of, heap_flags
from hmtop.jvm.layout import Host, complete, java_major
from hmtop.text import GIB, MIB


def heap(flags, java=17, cpus=2, memory=24 * GIB):
    flags = tuple(flags.split())
    return complete(geometry_of(flags), flags, Host(java, memory, cpus))


@pytest.mark.parametrize(
    ("flags", "max_memory"),
    [  # as Runtime.maxMemory() printed them
        ("-XX:+UseSerialGC -Xmx1024m", 1_037_959_168),
        ("-XX:+UseSerialGC -Xmx820m", 831_193_088),
        ("-XX:+UseParallelGC -Xmx1024m", 954_728_448),
        ("-XX:+UseParallelGC -Xmx1024m -Xms1024m", 1_029_177_344),
        ("-XX:+UseParallelGC -Xmx1000m -Xms64m", 932_184_064),
        ("-XX:+UseParallelGC -Xmx200m", 201_326_592),
        ("-XX:+UseConcMarkSweepGC -Xmx1024m", 1_056_309_248),
        ("-XX:+UseG1GC -Xmx3001m", 3_147_825_152),
        ("-XX:+UseZGC -Xmx1g", GIB),
    ],
)
def test_usable_heap_is_what_the_jvm_reports(flags, max_memory):
    assert heap(flags).max_heap == max_memory


def test_g1_regions_round_down_before_jdk_15_and_up_since():
    assert [heap("-XX:+UseG1GC -Xmx3001m", java).region // MIB for java in (8, 17)] == [1, 2]


def test_only_large_arrays_take_whole_regions():
    g1 = heap("-XX:+UseG1GC -Xmx820m")
    assert [g1.footprint(size) for size in (400_000, 600_000, 100 * MIB)] == [400_000, MIB, 101 * MIB]
    assert heap("-XX:+UseParallelGC -Xmx820m").footprint(100 * MIB) == 100 * MIB


def test_the_default_collector_follows_the_release_and_the_host():
    chosen = [heap("-Xmx1g", java, cpus).collector for java, cpus in ((8, 4), (11, 4), (17, 1))]
    assert chosen == ["parallel", "g1", "serial"]


def test_a_stated_young_size_sets_both_generations():
    assert heap("-XX:+UseParallelGC -Xmx1g -Xmn200m").old_max == 824 * MIB


def test_only_heap_and_collector_flags_are_kept():
    words = [
        "-Xmx1g",
        "-Dpassword=x",
        "-XX:OnError=curl",
        "-XX:+UseG1GC",
        "-Xmx1g;id",
        "-XX:HeapDumpPath=/secret",
    ]
    assert heap_flags(words) == ("-Xmx1g", "-XX:+UseG1GC")


def test_the_last_flag_counts():
    flags = ["-Xmx1g", "-XX:MaxHeapSize=2147483648", "-XX:+UseG1GC", "-XX:-UseSerialGC"]
    assert geometry_of(flags) == Geometry("g1", 2 * GIB)


def test_java_versions():
    assert [java_major(text) for text in ("1.8.0_472", "17.0.9", "25-ea", "", "x")] == [8, 17, 25, None, None]
