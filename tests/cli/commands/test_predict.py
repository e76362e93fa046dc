import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.text import GIB, MIB

FOLDER = Path(__file__).parents[2] / "formats/fixtures/history"
HISTORY, CONSOLE = FOLDER / "job_1798220331751_0003-sort.jhist", FOLDER / "console.txt"


def predict(*args):
    return CliRunner().invoke(hmtop, ["predict", *map(str, args)], catch_exceptions=False)


def data(*args):
    return json.loads(predict(*args, "--json").stdout)


def test_the_json_contract():
    found = data("-Dmapreduce.map.memory.mb=2560", "--gc", "G1")
    assert (found["map"]["xmx"], found["map"]["max_heap"], found["map"]["container"]) == (
        2 * GIB,
        2 * GIB,
        2560 * MIB,
    )
    assert [list(found[kind]["phases"]) for kind in ("map", "reduce")] == [
        ["setup", "map_spill", "merge"],
        ["shuffle_sort", "reduce"],
    ]
    phase = found["map"]["phases"]["map_spill"]
    assert phase["objects"]["kvbuffer"] == 100 * MIB
    assert phase["peak"] > phase["resident"] == phase["new"]["resident"] + phase["old"]["resident"]
    assert found["reduce"]["shuffle_bound"] == pytest.approx(0.7 * 820 * MIB)


def test_only_an_error_finding_exits_1():
    fine, tight, fatal = (predict("--gc", "g1", "-D", f"io.sort.mb={mb}") for mb in (100, 750, 900))
    assert [result.exit_code for result in (fine, tight, fatal)] == [0, 0, 1]
    assert "No findings." in fine.stdout
    assert "one array of 900M" in fatal.stdout


def test_dataflow_flags():
    found = data(
        "--input-size", "10g", "--reducers", 20, "--skew", 2, "--record-size", 128, "--map-ratio", "0,5"
    )
    assert found["map"]["dataflow"]["mapOutRecs"] == 2**19
    assert found["reduce"]["dataflow"]["shuffledSegments"] == pytest.approx(GIB / 2, rel=0.03)


def test_counters_and_history_predict_the_spills_that_happened():
    counters = json.loads(predict("--history", HISTORY, "--json").stdout)
    for source in (counters, data("--counters", CONSOLE)):
        flow = source["map"]["dataflow"]
        assert (flow["SpillTimes"], flow["spilledRecs"]) == (2, 2 * flow["mapOutRecs"])


def test_counters_of_a_trial_scale_to_a_stated_input():
    trial, real = (
        data("--counters", CONSOLE, *more)["reduce"]["dataflow"] for more in ((), ("--input-size", "1t"))
    )
    assert real["reduceInRecs"] > 1000 * trial["reduceInRecs"]


def test_each_attempt_stands_beside_its_recorded_memory():
    attempts = data("--history", HISTORY)["attempts"]
    assert len(attempts) == 6
    assert all(each["predicted_resident"] < each["rss"] < GIB for each in attempts)
    assert "r_000001_0" in predict("--history", HISTORY).stdout


def test_the_driver_that_collects_too_much():
    result = predict("--input-size", "10g", "--collect", 64, "--driver-heap", "512m")
    assert (result.exit_code, "The driver collects" in result.stdout) == (1, True)


def test_a_mistyped_key_in_a_file_is_named(tmp_path):
    site = tmp_path / "site.xml"
    site.write_text(
        "<configuration><property><name>mapreduce.map.java.opt</name><value>x</value></property></configuration>"
    )
    (finding,) = data("--conf", site)["findings"]
    assert "mapreduce.map.java.opt is no setting" in finding["message"]
    assert "mapreduce.map.java.opts?" in finding["message"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["-D", "io.sort.mb=200m"], "io.sort.mb: '200m' is not a whole number"),
        (["-D", "io.sort.mb"], "not KEY=VALUE"),
        (["--conf", CONSOLE], "no setting was found"),
        (["--history", CONSOLE], "not a job history"),
        (["--history", FOLDER / "gone.jhist"], "No such file"),
        (["--counters", CONSOLE, "--job", "job_1_1"], "Choose one of job_1798220331751_0003"),
        (["--profile", CONSOLE], "not a profile"),
        (["--gc", "c4"], "not one of serial"),
        (["--skew", "nan"], "not a number"),
    ],
)
def test_bad_input_exits_2_with_the_cause(args, message):
    result = predict(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_every_real_history_is_predicted(real_files):
    for path in (real_files / "jhist").iterdir():
        result = predict("--history", path)
        assert (result.exit_code, "m_00000" in result.stdout, "_conf.xml" in result.stderr) == (0, True, True)
