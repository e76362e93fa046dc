import json
import resource
import signal

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from hmtop.cli import hmtop
from hmtop.events.bench import BenchResult
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from hmtop.vmstream.bench.plans import DISTRIBUTIONS, MODELS, usual_peers
from hmtop.vmstream.bench.results import fold
from hmtop.vmstream.bench.runner import Runner
from tests.commands import running
from tests.jvms import has_ended, wait_for
from tests.vmstream.bench.children import bench_children


def bench(*arguments):
    return CliRunner().invoke(hmtop, ["bench", *map(str, arguments)], catch_exceptions=False)


def results_of(*arguments):
    done = bench(*arguments, "--json")
    assert done.exit_code == 0, done.output
    [run] = json.loads(done.stdout)["runs"]
    assert all(result["verified"] for result in run["results"])
    return {result["contender"]: result for result in run["results"]}


def test_the_sort_runs_beside_its_peers_and_reports_the_median_round():
    results = results_of("sort", "--size", "2m", "--threads", 1, "--threads", 3, "--rounds", 3)
    assert list(results) == ["hmtop-1", "hmtop-3", *usual_peers("sort")]
    ours = results["hmtop-1"]
    assert ours["seconds"] == sorted(ours["round_seconds"])[1]
    assert ours["speedup"] == min(results[peer]["seconds"] for peer in usual_peers("sort")) / ours["seconds"]
    assert results["numpy"]["predicted_peak"] is None


@pytest.mark.parametrize("distribution", ["int64", "float64-normal"])
def test_every_peer_sorts_keys_that_have_a_sign(distribution):
    results = results_of("sort", "--size", "1m", "--distribution", distribution)
    assert results.keys() >= {"hmtop-1", *usual_peers("sort")}


@pytest.mark.slow
def test_argsort_runs_beside_both_of_numpy_s_and_within_its_predicted_peak():
    results = results_of("sort", "--argsort", "--size", "24m", "--threads", 1, "--distribution", "zipf")
    assert list(results) == ["hmtop-1", "numpy-argsort", "numpy-stable"]
    assert 48 * MIB <= results["hmtop-1"]["peak"] <= results["hmtop-1"]["predicted_peak"] + 2 * MIB
    assert bench("sort", "--argsort", "--peer", "qsort").exit_code == 2


@pytest.mark.slow
def test_every_distribution_gets_a_table():
    done = bench("sort", "--size", "1m", "--distribution", "ALL", "--threads", 1, "--peer", "none")
    assert [line.split()[-2] for line in done.stdout.splitlines() if "keys" in line] == list(DISTRIBUTIONS)
    assert done.stdout.count("verified") == len(DISTRIBUTIONS)


def test_streams_report_their_faults_and_their_time_spent_mapping():
    results = results_of("stream", "--size", "32m", "--block-size", "256k", "--blocks", 5)
    assert [results[model]["block_faults"] for model in MODELS] == [128, 256, 128]
    single, buffer = results["single-buffer"], results["warm-buffer"]
    assert 0 < single["mapping_seconds"] < single["seconds"]
    assert single["peak"] < 6 * MIB < 30 * MIB < buffer["peak"]
    assert buffer["mapping_seconds"] is None


@pytest.mark.parametrize("cache", ["warm", "cold"])
def test_files_are_read_with_the_state_of_the_page_cache_and_leave_nothing(tmp_path, cache):
    results = results_of("io", "--size", "9m", "--block-size", "1m", "--cache", cache, "--dir", tmp_path)
    assert list(results) == [*MODELS, *usual_peers("io")]
    assert all(0 <= result["cached"] <= 1 and result["read_seconds"] > 0 for result in results.values())
    assert not list(tmp_path.iterdir())


def test_a_recording_holds_the_run_and_is_never_overwritten(tmp_path):
    trace = tmp_path / "run.jsonl.gz"
    results = results_of("stream", "--size", "4m", "-o", trace)
    assert fold(read_events(trace)).as_json()["results"] == list(results.values())
    assert "already exists" in bench("stream", "--size", "4m", "-o", trace).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("sort --size 30t", "free. Choose a smaller size"),
        ("stream --size 99999999999t --peer none", "Choose a smaller size"),
        ("sort --size 512", "Give a unit"),
        ("stream --block-size 3k", "a power of two"),
        ("stream --blocks 3", "--blocks"),
        ("io --dir /nowhere", "does not exist"),
        ("io -o -", "Name a file"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(arguments, words):
    done = bench(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_wrong_result_exits_1(monkeypatch):
    events = Runner.events

    def spoil(runner):
        return (
            replace(one, verified=False) if isinstance(one, BenchResult) else one for one in events(runner)
        )

    monkeypatch.setattr(Runner, "events", spoil)
    done = bench("stream", "--size", "1m")
    assert done.exit_code == 1
    assert "WRONG" in done.stdout


def test_a_file_that_cannot_be_written_is_a_message(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

    with running("bench", "io", "--size", "32m", "--dir", tmp_path, preexec_fn=limit) as process:
        _, errors = process.communicate()
    assert process.returncode == 2
    assert "single buffer failed: File too large" in errors


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_child_does_not_outlive_the_command(number):
    with running("bench", "stream", "--size", "16t", "--peer", "none") as process:
        wait_for(lambda: bench_children(process.pid))
        [child] = bench_children(process.pid)
        process.send_signal(number)
        assert process.wait() in (128 + number, -number)
        wait_for(lambda: has_ended(child))
