"""The probe that gives the scorecard its truth."""

import json
import subprocess

import pytest

from hmtop.demo.build import find_jdk
from tests.benchmarks.corpus.tools import ADAPTERS, probe_flag


@pytest.mark.jvm
def test_it_counts_what_a_full_collection_leaves(tmp_path):
    jdk, probes = find_jdk(), tmp_path / "probes"
    probes.mkdir()
    subprocess.run(
        [jdk.home / "bin" / "javac", "-d", tmp_path, ADAPTERS / "liveset" / "Known.java"], check=True
    )
    exact = ["-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB", "-Xmn200m"]
    known = [jdk.java, probe_flag(probes), *exact, "-cp", tmp_path, "Known", probes]
    left = int(subprocess.run(known, capture_output=True, check=True).stdout)
    (probe,) = probes.iterdir()
    assert json.loads(probe.read_text().splitlines()[-1])["live"] == pytest.approx(left, rel=0.03)
