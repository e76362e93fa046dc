import pytest

from hmtop.text import MIB
from tests.engines.mapreduce.tasks import task

MEMORY, OPTS, CHILD = "mapreduce.map.memory.mb", "mapreduce.map.java.opts", "mapred.child.java.opts"


@pytest.mark.parametrize(
    ("hadoop", "settings", "xmx", "container"),
    [
        ("3", {}, 820, 1024),
        ("3", {MEMORY: 2560}, 2048, 2560),
        ("3", {OPTS: "-Xmx1g -Xmx2g"}, 2048, 2560),
        ("3", {OPTS: "-XX:MaxRAMPercentage=50"}, 820, 1024),
        ("3", {"mapreduce.map.resource.memory-mb": "2Gi"}, 820, 2048),
        ("3", {"mapreduce.admin.map.child.java.opts": "-Xmx400m"}, 400, 500),
        ("3", {MEMORY: 1100, "yarn.scheduler.minimum-allocation-mb": 512}, 880, 1536),
        ("2", {MEMORY: 4096}, 200, 4096),
        ("2", {CHILD: "-Xmx500m"}, 500, 1024),
        ("2", {CHILD: "-Xmx500m", OPTS: "-Xmx300m"}, 300, 1024),
        ("1", {"mapred.map.child.java.opts": "-Xmx300m"}, 300, None),
    ],
)
def test_heap_and_container(hadoop, settings, xmx, container):
    prediction = task("map", settings, hadoop=hadoop)
    assert (prediction.heap.xmx, prediction.container) == (xmx * MIB, container and container * MIB)


def test_the_fair_scheduler_rounds_by_its_own_increment():
    settings = {
        MEMORY: 1100,
        "yarn.scheduler.minimum-allocation-mb": 1024,
        "yarn.scheduler.increment-allocation-mb": 256,
        "yarn.resourcemanager.scheduler.class": "org.apache.hadoop.FairScheduler",
    }
    assert task("map", settings).container == 1280 * MIB


def test_the_virtual_limit_applies_only_where_it_is_checked():
    assert task().virtual_limit == pytest.approx(2.1 * 1024 * MIB)
    assert task("map", {"yarn.nodemanager.vmem-check-enabled": "FALSE"}).virtual_limit is None
    assert task("map", {"yarn.nodemanager.resource.memory.enforced": "true"}).virtual_limit is None
