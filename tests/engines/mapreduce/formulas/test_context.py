"""What differs between releases, and between a client's settings and the cluster's."""

import pytest

from hmtop.engines.mapreduce.formulas import jobflow
from hmtop.engines.mapreduce.jobconf import parse_job_xml
from hmtop.engines.mapreduce.keys import JobSettings
from hmtop.engines.mapreduce.live import pages
from hmtop.text import GIB, MIB
from tests.engines.mapreduce.tasks import origins, task

MAXIMUM = "yarn.scheduler.maximum-allocation-mb"


@pytest.mark.parametrize(
    ("release", "mib"), [("2.9.2", 1024), ("2.10.2", 3072), ("2", 3072), ("3.4.1", 3072)]
)
def test_resource_types_came_with_2_10(release, mib):
    assert task("map", {"mapreduce.map.resource.memory-mb": "3Gi"}, hadoop=release).container == mib * MIB


@pytest.mark.parametrize(
    ("release", "gib"), [("2.6.0", 2), ("2.6.5", 8), ("2.7.1", 2), ("2.7.2", 8), ("2", 8)]
)
def test_early_releases_take_the_shuffles_share_of_2_gib_at_most(release, gib):
    predicted = task("reduce", {"mapreduce.reduce.java.opts": "-Xmx8g"}, gc="g1", hadoop=release)
    assert predicted.shuffle_limit == pytest.approx(0.7 * gib * GIB)


@pytest.mark.parametrize("flag", ["-XX:MaxHeapSize=4g", "-XX:MaxRAMPercentage=75"])
def test_hadoop_3_sees_only_xmx_and_adds_its_own(flag):
    predicted = task("map", {"mapreduce.map.java.opts": flag})
    assert (predicted.container, predicted.heap.xmx) == (GIB, 820 * MIB)


def test_hadoop_2_leaves_the_heap_to_a_percentage():
    settings = {"mapreduce.map.java.opts": "-XX:MaxRAMPercentage=62.5"}
    assert task("map", settings, hadoop="2", host_memory=8 * GIB).heap.xmx == 5 * GIB


@pytest.mark.parametrize(("source", "kept"), [("yarn-default.xml", False), ("yarn-site.xml", True)])
def test_a_clients_default_is_not_the_schedulers_value(source, kept):
    fields = f"<name>{MAXIMUM}</name><value>8192</value><source>{source}</source><source>job.xml</source>"
    conf = parse_job_xml(f"<configuration><property>{fields}</property></configuration>".encode(), "job.xml")
    served = {"conf": {"property": [{"name": MAXIMUM, "value": "8192", "source": [source, "job.xml"]}]}}
    assert (MAXIMUM in conf.settings) == (MAXIMUM in pages.properties(served)) == kept


def test_a_real_jobs_request_is_rounded_as_usual_and_marked_as_assumed():
    predicted = task("map", {"mapreduce.map.memory.mb": 600, "mapreduce.reduce.shuffle.parallelcopies": 5})
    assert (predicted.container, origins(predicted)["container"]) == (GIB, "assumed")


def test_pig_has_its_own_split_size():
    settings = JobSettings({}, {"pig.maxCombinedSplitSize": str(GIB)})
    assert jobflow.combined(jobflow.Dataflow(input_size=10 * GIB), jobflow.Dataflow(), settings).maps == 10
