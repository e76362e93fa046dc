"""Real MapReduce jobs under YARN, in uber mode and in local mode, watched with no flags."""

from types import SimpleNamespace

import httpx
import psutil
import pytest

from hmtop.demo import janitor
from hmtop.demo.jobs import JOBS
from hmtop.demo.site import QUICK_START
from hmtop.feeds.live import LiveFeed
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from tests.benchmarks import truth
from tests.jvms import wait_for

pytestmark = [pytest.mark.hadoop, pytest.mark.timeout(600)]

PATIENCE = 240
JVM = " ".join([*QUICK_START, "-Xms64m", "-Xmx480m", "-XX:+UseSerialGC"])
SMALL = {"demo.input.mb": 4, "demo.map.seconds": 5, "demo.reduce.seconds": 4, "demo.map.garbage": 100}

# Map 0 is healthy. Map 1 keeps 160 MiB, so Old is collected in full as it has to grow.
ON_YARN = JOBS["wordcount"].having(
    {
        **SMALL,
        "demo.maps": 2,
        "demo.map.leak": "0,40",
        "demo.map.garbage": 300,
        "demo.map.seconds": 15,
        "mapreduce.job.reduce.slowstart.completedmaps": 1.0,
        "mapreduce.map.java.opts": JVM,
        "mapreduce.map.memory.mb": 768,
        "mapreduce.reduce.java.opts": " ".join(QUICK_START),
    },
    name="one-of-two-leaks",
)
UBER = JOBS["wordcount"].having(
    {
        **SMALL,
        "mapreduce.job.ubertask.enable": "true",
        "mapreduce.task.io.sort.mb": 40,
        "mapreduce.map.memory.mb": 512,
        "mapreduce.reduce.memory.mb": 512,
        "yarn.app.mapreduce.am.resource.mb": 1024,
    },
    name="uber",
)
LOCAL = JOBS["wordcount"].having({**SMALL, "mapreduce.map.java.opts": JVM}, name="local")


def listening_addresses(cluster):
    """By program, for the cluster's own processes."""
    found = {}
    for process in janitor.members(cluster.folder):
        try:
            program = next((word for word in process.cmdline() if word.endswith(("Daemons", "Master"))), "")
            sockets = [each.laddr for each in process.net_connections() if each.status == "LISTEN"]
        except psutil.Error:
            continue
        found.setdefault(program.rpartition(".")[2], set()).update(sockets)
    return found


@pytest.fixture(scope="module")
def watched(cluster, tmp_path_factory):
    """The three jobs at once, since most of their time is spent asleep."""
    folder = tmp_path_factory.mktemp("end-to-end")
    seen = SimpleNamespace(trace=folder / "run.jsonl.gz", probe=folder / "probe")
    with LiveFeed(Watch(interval=0.5), Assumptions()) as feed:
        feed.record(seen.trace)
        seen.yarn = cluster.submit(truth.probed(ON_YARN, seen.probe))
        seen.uber = cluster.submit(UBER)
        seen.local = cluster.submit(LOCAL, local=True)
        wait_for(lambda: truth.read_checkpoints(seen.probe) or not seen.yarn.running, PATIENCE)
        seen.listening = listening_addresses(cluster)
        for run in (seen.yarn, seen.uber, seen.local):
            assert run.wait(PATIENCE), run.console.read_text()
    seen.monitor = feed.monitor
    return seen


def tasks_of(monitor, run):
    return [
        task
        for task in monitor.summaries()
        if task.view.job_id == run.job_id or task.view.pid == run.process.pid
    ]


@pytest.fixture(scope="module")
def on_yarn(watched):
    return {task.view.name: task for task in tasks_of(watched.monitor, watched.yarn)}


def test_each_task_is_found_once_in_a_jvm_of_its_own(on_yarn, cluster):
    assert sorted(on_yarn) == ["m_000000_0", "m_000001_0", "r_000000_0"]
    assert len({task.view.pid for task in on_yarn.values()}) == 3
    for task in on_yarn.values():
        assert (task.view.job_name, task.view.ending) == ("one-of-two-leaks", "done")
        assert task.jvm.main_class.endswith(".YarnChild")
        assert task.jvm.hadoop == cluster.jdk.hadoop
    mapper, reducer = on_yarn["m_000000_0"], on_yarn["r_000000_0"]
    assert (mapper.view.collector, mapper.jvm.heap.xmx, mapper.view.container) == (
        "serial",
        480 * MIB,
        768 * MIB,
    )
    assert (reducer.jvm.heap.xmx, reducer.view.container) == (820 * MIB, 1024 * MIB)


def test_the_leaking_mapper_turns_over(on_yarn):
    leak = on_yarn["m_000001_0"]
    assert leak.worst == "over"
    assert "over-resident" in {alert.code for alert in leak.view.alerts}
    assert leak.view.diagnosis.cause == "accumulation"


@pytest.mark.parametrize("name", ["m_000000_0", "r_000000_0"])
def test_a_healthy_task_is_judged_and_never_flagged(on_yarn, name):
    task = on_yarn[name]
    assert task.worst in ("ok", "suspect")
    assert task.view.alerts == ()


def test_the_mappers_line_is_its_sort_buffer_and_a_little_more(on_yarn):
    mapping = next(phase for phase in on_yarn["m_000000_0"].phases if phase.phase == "map_spill")
    assert 100 * MIB < mapping.predicted_resident < 125 * MIB


def test_uber_tasks_are_found_inside_the_application_master(watched):
    tasks = tasks_of(watched.monitor, watched.uber)
    assert [task.view.name for task in tasks] == ["m_000000_0", "r_000000_0"]
    assert len({task.view.pid for task in tasks}) == 1
    assert tasks[0].jvm.main_class.endswith(".MRAppMaster")
    assert 40 * MIB <= tasks[0].prediction.sort_buffer < 42 * MIB
    assert [task.view.alerts for task in tasks] == [(), ()]


def test_a_local_job_is_found_in_its_client(watched):
    tasks = tasks_of(watched.monitor, watched.local)
    assert [task.view.kind for task in tasks] == ["map", "reduce"]
    assert {task.view.pid for task in tasks} == {watched.local.process.pid}
    assert "map_spill" in {phase.phase for phase in tasks[0].phases}
    assert [task.view.alerts for task in tasks] == [(), ()]


def test_replay_gives_the_verdicts_and_alerts_that_live_gave(watched):
    replayed = load([watched.trace], Assumptions())
    for run in (watched.yarn, watched.uber, watched.local):
        live = tasks_of(watched.monitor, run)
        assert [task.view for task in tasks_of(replayed, run)] == [task.view for task in live]
        for task in live:
            for at in range(int(task.view.first_seen) + 1, int(task.view.last_seen)):
                assert (
                    replayed.summary(task.view.key, at).view
                    == watched.monitor.summary(task.view.key, at).view
                )


def test_every_server_listens_on_loopback_only(watched):
    assert len(watched.listening["Daemons"]) >= 12  # the last is the shuffle service
    assert len(watched.listening["MRAppMaster"]) >= 3
    assert {address.ip for found in watched.listening.values() for address in found} == {"127.0.0.1"}


def test_the_history_server_has_the_job(watched, cluster):
    url = f"{cluster.history_server}/ws/v1/history/mapreduce/jobs/{watched.yarn.job_id}"
    job = httpx.get(url, timeout=120, trust_env=False).json()["job"]
    assert (job["state"], job["mapsCompleted"]) == ("SUCCEEDED", 2)
    assert cluster.history(watched.yarn.job_id).read_bytes().startswith(b"Avro-")


def test_the_probe_counts_checkpoints_in_records(watched):
    points = truth.read_checkpoints(watched.probe)["m_000001"]
    stride = 4 * MIB // 100 // 10
    assert [point.records for point in points] == [stride * tenth for tenth in range(11)]
    assert points[-1].used > 260 * MIB
    assert points[-1].live is None
