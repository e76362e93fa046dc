"""The oldest formats, on files of our own: a word count of Hadoop 1.2.1 on Java 7."""

import json
import re
from pathlib import Path

from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.engines.mapreduce.formulas.buffers import spill_buffer
from hmtop.engines.mapreduce.jobconf import job_conf
from hmtop.events.contents import ClassCount
from hmtop.formats.gclog import GcLogParser
from hmtop.formats.histogram import parse_histograms
from hmtop.formats.hsperfdata import Layout
from hmtop.formats.settings import load_settings
from hmtop.model.settings import Settings

FOLDER = Path(__file__).parent / "fixtures" / "hadoop-1"


def text(name):
    return (FOLDER / name).read_text()


def test_counters():
    data = (FOLDER / "hsperfdata").read_bytes()
    assert Layout(data).text(data, b"java.property.java.version").startswith("1.7.0")


def test_a_histogram_without_modules():
    (histogram,) = parse_histograms(text("histogram.txt"), "histogram.txt")
    instances, size = map(int, re.search(r"(\d+) +(\d+)  \[B\n", text("histogram.txt")).groups())
    assert histogram.rows[0] == ClassCount("byte[]", instances, size)


def test_the_gc_log():
    parser = GcLogParser("", started=0)
    collections = [each for line in text("stdout").splitlines() for each in parser.feed(line, now=0)]
    assert len(collections) == text("stdout").count("[PSYoungGen: ")


def test_job_xml_gives_the_limits_that_the_map_logged():
    conf = job_conf(load_settings([FOLDER / "job.xml"]))
    buffer = spill_buffer(Settings({}, conf.settings), conf.hadoop)
    assert f"data buffer = {buffer.soft_bytes}/{buffer.kvbuffer}" in text("syslog")
    assert f"record buffer = {buffer.soft_records}/{buffer.kvoffsets // 4}" in text("syslog")


def test_the_folder_is_one_healthy_task_though_its_histogram_names_an_error():
    assert "java.lang.OutOfMemoryError" in text("histogram.txt")
    result = CliRunner().invoke(hmtop, ["check", str(FOLDER), "--json"])
    (task,) = json.loads(result.stdout)["tasks"]
    assert (result.exit_code, task["kind"], task["flagged"]) == (0, "map", False)
