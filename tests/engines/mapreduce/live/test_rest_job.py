import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.engines.mapreduce.live.rest_job import MAX_TASKS, read_job
from hmtop.errors import HmtopError
from tests.servers import HISTORY, JOB, MASTER, fetch_job, moved

TASK = JOB.replace("job", "task") + "_m_{:06}"


def job_pages(base, tasks):
    return {
        base: {"job": {"name": "n", "state": "SUCCEEDED", "mapsTotal": "3"}},
        f"{base}/conf": {"conf": {"property": {"name": "io.sort.mb", "value": 50}}},
        f"{base}/counters": {"jobCounters": {}},
        f"{base}/tasks": tasks,
    }


@pytest.mark.parametrize("tasks", [{"tasks": None}, {"tasks": {}}, {"tasks": ""}, {}, (200, {}, b"")])
def test_each_releases_empty_list(servers, tasks):
    job = fetch_job(JOB, {"yarn": servers.start(job_pages(MASTER, tasks)).url})
    assert (job.maps, job.attempts, job.settings) == (3, (), {"mapreduce.task.io.sort.mb": "50"})


def test_a_dead_resource_manager_gives_way_to_its_standby_or_the_history_server(servers, dead_url):
    server = servers.start(job_pages(MASTER, {}) | job_pages(HISTORY, {}))
    assert fetch_job(JOB, {"yarn": f"{dead_url},{server.url}"}).name == "n"
    assert fetch_job(JOB, {"yarn": dead_url, "history_server": server.url}).name == "n"


def test_a_job_that_ends_while_it_is_read(servers):
    history = servers.start(job_pages(HISTORY, {}))
    ended = moved(f"{history.url}/jobhistory/job/{JOB}/ws/v1/mapreduce/jobs/{JOB}/conf")
    manager = servers.start({MASTER: {"job": {"name": "n"}}, f"{MASTER}/conf": ended})
    assert fetch_job(JOB, {"yarn": manager.url}).settings and len(manager.requests) == 2


def test_a_large_job_is_sampled_with_its_retried_and_slowest_tasks(servers):
    tasks = [{"id": TASK.format(n), "elapsedTime": 5, "successfulAttempt": "_0"} for n in range(20_000)]
    tasks[777]["successfulAttempt"], tasks[4321]["elapsedTime"] = "_2", 6
    pages = job_pages(MASTER, {"tasks": {"task": tasks}})
    server = servers.start(pages | {f"{MASTER}/tasks/{task['id']}/attempts": {} for task in tasks})
    assert "100 of 20,000" in fetch_job(JOB, {"yarn": server.url}).warnings[0]
    assert len(server.requests) == MAX_TASKS + 4
    assert all(TASK.format(n) in "".join(server.requests) for n in (777, 4321))


def test_refusals(servers):
    waiting = {
        MASTER: moved("/cluster/app/x"),
        f"/ws/v1/cluster/apps/{JOB.replace('job', 'application')}": {"app": {"state": "ACCEPTED"}},
    }
    for job, options, message in [
        ("wordcount", {}, "not a job's ID"),
        (JOB, {}, "no cluster is named"),
        (JOB, {"yarn": servers.start({}).url}, "--history-server"),
        (JOB, {"history_server": servers.start({}).url}, "has no history"),
        (JOB, {"yarn": servers.start(waiting).url}, "ACCEPTED and has no master yet"),
        (JOB, {"yarn": servers.start({MASTER: {}}).url}, "not describe a MapReduce job"),
    ]:
        with pytest.raises(HmtopError, match=message):
            fetch_job(job, options)


_ODD = st.sampled_from([None, True, -1, 7, 1e308, "", "NaN", "9" * 400, [], {}, [[]], TASK.format(1)])


def _shape(**fields):
    fields = {name: _ODD | value for name, value in fields.items()}
    whole = st.fixed_dictionaries(fields)
    return whole | st.lists(whole, max_size=2)


@given(
    job=st.fixed_dictionaries(dict.fromkeys(("name", "state", "mapsTotal"), _ODD)),
    rest=_shape(
        conf=_shape(property=_shape(name=st.just("io.sort.mb"), value=_ODD)),
        tasks=_shape(task=_shape(id=st.just(TASK.format(1)), elapsedTime=_ODD, state=_ODD)),
        taskAttempts=_shape(
            taskAttempt=_shape(id=st.just("attempt_1_1_m_1_0"), startTime=_ODD, progress=_ODD)
        ),
        jobCounters=_shape(
            counterGroup=_shape(
                counterGroupName=st.just("org.apache.hadoop.mapreduce.TaskCounter"),
                counter=_shape(name=st.just("SPILLED_RECORDS"), totalCounterValue=_ODD),
            )
        ),
    ),
)
def test_fuzz(job, rest):
    class Odd:
        def page(self, _, path=""):
            return rest if path else {"job": job}

    record = read_job(Odd(), JOB)
    assert all(0 <= value < 2**63 for value in (*record.counters.values(), record.maps or 0))
    assert all(0 <= (attempt.progress or 0) <= 1 for attempt in record.attempts)
