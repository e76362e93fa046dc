import pytest

from hmtop.engines.tez.launch import container_behind, master_launch, task_launch
from hmtop.model.settings import Settings
from hmtop.text import MIB

SIZE, OPTIONS = "hive.tez.container.size", "hive.tez.java.opts"


@pytest.mark.parametrize(
    ("hive", "stated", "key", "megabytes", "flags"),
    [
        (False, {}, "tez.task.resource.memory.mb", 1024, "-Xmx819m -XX:+UseParallelGC"),
        (False, {"tez.task.launch.cmd-opts": "-Xms1g"}, "tez.task.resource.memory.mb", 1024, "-Xms1g"),
        (True, {"tez.task.resource.memory.mb": "4096"}, "mapreduce.map.memory.mb", 1024, "-Xmx819m"),
        (True, {SIZE: "2048", "mapreduce.map.java.opts": "-Xmx1g"}, SIZE, 2048, "-Xmx1638m"),
        (True, {SIZE: "2048", OPTIONS: "-Xmx1g"}, SIZE, 2048, "-Xmx1g"),
        (
            True,
            {OPTIONS: "-Xmx3g", "mapreduce.map.java.opts": "-Xmx600m"},
            "mapreduce.map.memory.mb",
            1024,
            "-Xmx600m",
        ),
        (True, {SIZE: "1500", "yarn.scheduler.minimum-allocation-mb": "1024"}, SIZE, 2048, "-Xmx1638m"),
        (True, {SIZE: "2000", "tez.container.max.java.heap.fraction": "-1"}, SIZE, 2000, "-Xmx1400m"),
    ],
)
def test_the_setting_that_governs(hive, stated, key, megabytes, flags):
    launch = task_launch(Settings({}, stated), hive)
    assert (launch.size_key.name, launch.container_mb, " ".join(launch.flags)) == (key, megabytes, flags)


def test_hives_master_is_sized_as_a_mapreduce_one_until_tez_says_otherwise():
    assert master_launch(Settings({}, {}), hive=True)[2:4] == (1536, ("-Xmx1024m",))
    assert master_launch(Settings({}, {"tez.am.resource.memory.mb": "4096"}), hive=True).container_mb == 4096


def test_a_heap_that_tez_added_gives_the_container_away():
    assert container_behind({SIZE: "1024"}, "task", ("-Xmx3276m", "-server")) == 4096 * MIB


def test_the_sessions_container_counts_only_while_the_heap_is_the_sessions():
    session = {SIZE: "2048", OPTIONS: "-Xmx1500m"}
    assert container_behind(session, "task", ("-server", "-Xmx1500m")) == 2048 * MIB
    assert container_behind(session, "task", ("-server", "-Xmx6g")) is None
