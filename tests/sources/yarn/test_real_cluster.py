"""One job on the real daemons: a map that runs until it has been seen, and one that YARN kills."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from hmtop.cli import hmtop
from hmtop.cli.flags.services import yarn_source
from hmtop.demo.jobs import JOBS
from hmtop.engines.mapreduce.saved.jhist import read_history
from hmtop.errors import HmtopError
from hmtop.events.jvm import Attempt, Counters, Jvm, LogFact
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from hmtop.trace.importing import import_path
from tests.jvms import wait_for
from tests.servers import fetch_job

pytestmark = pytest.mark.hadoop

SETTINGS = {
    "demo.maps": 2,
    "demo.input.mb": 8,
    "demo.map.direct": "0,100",
    "demo.map.seconds": "15,10",
    "mapreduce.job.reduces": 0,
    "mapreduce.map.failures.maxpercent": 50,
    "mapreduce.map.memory.mb": 300,
    "mapreduce.map.java.opts": "-Xmx64m -XX:MaxDirectMemorySize=2g -XX:TieredStopAtLevel=1 -Dkey=hunter2",
    "mapreduce.task.progress-report.interval": 500,
}
GRANTED = 320 * MIB  # the scheduler rounds up to 64 MiB


@pytest.fixture(scope="module")
def watched(cluster):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HADOOP_CONF_DIR", str(cluster.conf))
        source = yarn_source({})
    run = cluster.submit(JOBS["sort"].having(SETTINGS))
    job_id = wait_for(lambda: run.job_id, 200)
    seen = SimpleNamespace(job_id=job_id, events=[], running=None, options={"yarn": cluster.resource_manager})

    def tick():
        seen.events += node.poll()
        if not seen.running and any(counters.progress for counters in own(seen, 0, Counters)):
            seen.running = fetch_job(job_id, seen.options)
        return not run.running and [fact for fact in own(seen, 1, LogFact) if fact.code == "killed"]

    with Node(Watch(), OnlyThisJob(source, job_id)) as node:
        wait_for(tick, 240)
    return seen


class OnlyThisJob:
    """Other clusters may run tasks on this machine."""

    def __init__(self, source, job_id):
        self._source, self._number = source, job_id.removeprefix("job")
        self.poll, self.close = source.poll, source.close

    def observe(self, events):
        self._source.observe(e for e in events if not isinstance(e, Jvm) or self._number in e.container_id)


def own(seen, task, kind):
    name = f"{seen.job_id.replace('job', 'attempt')}_m_{task:06}_0"
    jvms = {event.jvm for event in seen.events if isinstance(event, Attempt) and event.attempt == name}
    return [event for event in seen.events if isinstance(event, kind) and event.jvm in jvms]


def finished(job_id, options):
    with suppress(HmtopError):
        job = fetch_job(job_id, options)
        return job if job.state != "running" else None


def test_a_running_task_gets_progress_counters_and_the_jobs_sizes(watched):
    live = [counters for counters in own(watched, 0, Counters) if counters.job and counters.progress]
    assert live[0].progress <= 1 and live[0].values["MAP_INPUT_RECORDS"] > 0
    assert (live[0].job["maps"], live[0].job["reduces"]) == (2, 0)
    assert own(watched, 0, Jvm)[-1].container == GRANTED


def test_only_the_killed_task_is_reported_killed(watched):
    kills = [[fact for fact in own(watched, task, LogFact) if fact.code == "killed"] for task in (0, 1)]
    assert kills[0] == [] and [kill.text for kill in kills[1]] == ["physical"]
    assert kills[1][0].values["used"] > kills[1][0].values["limit"] == GRANTED
    assert "hunter2" not in repr(watched.events) + repr(watched.running)


def test_a_running_job_is_read_through_its_master(watched):
    job = watched.running
    assert (job.maps, job.hadoop, job.settings["mapreduce.map.memory.mb"]) == (2, 3, "300")
    assert job.attempts[0].counters["MAP_INPUT_RECORDS"] > 0


def test_a_finished_job_reads_as_its_history_file_does(watched, cluster):
    job = wait_for(lambda: finished(watched.job_id, watched.options))  # found by the proxy's redirect
    assert job == finished(watched.job_id, {"history_server": cluster.history_server})
    filed = read_history(wait_for(lambda: cluster.history(watched.job_id)))
    assert replace(job, attempts=(), settings={}) == replace(filed, attempts=(), settings={})
    assert job.settings.keys() == filed.settings.keys()
    by_name = sorted(filed.attempts, key=lambda attempt: attempt.attempt)
    assert [(a.attempt, a.state, a.failure) for a in job.attempts] == [
        (a.attempt, a.state, a.failure) for a in by_name
    ]
    assert job.attempts[0].counters == by_name[0].counters


@pytest.mark.parametrize("command", ["predict", "advise"])
def test_the_model_says_the_same_of_a_job_as_of_its_history_file(watched, cluster, command):
    wait_for(lambda: finished(watched.job_id, watched.options))
    sources = (
        ["--job", watched.job_id, "--yarn", cluster.resource_manager],
        ["--history", str(cluster.history(watched.job_id))],
    )
    asked, filed = (CliRunner().invoke(hmtop, [command, *source]).stdout for source in sources)
    for text in (asked, filed):
        assert "m_000001_0 passed the container's physical memory limit" in " ".join(text.split())
    assert asked.splitlines()[:3] == filed.splitlines()[:3]


def test_the_jobs_log_folder_tells_the_same_kill(watched, cluster):
    imported = SimpleNamespace(job_id=watched.job_id, events=import_path(cluster.logs(watched.job_id)))
    kills = [own(seen, 1, LogFact)[-1] for seen in (imported, watched)]
    assert kills[0].code == "killed" and kills[0].values == kills[1].values
    assert own(imported, 1, Jvm)[0].container == GRANTED
    assert own(imported, 0, LogFact)[0].values == {"count": 0}  # only the master logs that it is map-only
    # The launch script's time ties the log to the JVM's start.
    assert own(imported, 0, Jvm)[0].started == pytest.approx(own(watched, 0, Jvm)[0].started, abs=10)


def test_an_unknown_job_and_a_wrong_service(cluster):
    with pytest.raises(HmtopError, match="has no history"):
        fetch_job("job_1_0001", {"yarn": cluster.resource_manager, "history_server": cluster.history_server})
    source = yarn_source({"yarn": cluster.node_manager})
    try:
        assert "not a ResourceManager" in wait_for(source.poll)[0].text
    finally:
        source.close()
