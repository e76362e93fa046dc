import random
import threading
from contextlib import closing

import pytest

from hmtop.cli.flags.services import yarn_source
from hmtop.engines.mapreduce.live.rest import JOB_RATE
from hmtop.events.jvm import Attempt, Counters, Exit, Jvm, LogFact, Notice
from hmtop.sources.yarn.poller import YarnPoller
from hmtop.system.yarn.addresses import Addresses
from hmtop.system.yarn.client import Client
from hmtop.system.yarn.service import Yarn
from hmtop.text import GIB
from tests.jvms import wait_for
from tests.servers import INFO, JOB, MASTER

ATTEMPT = JOB.replace("job", "attempt") + "_m_000003_0"
ATTEMPTS = f"{MASTER}/tasks/{JOB.replace('job', 'task')}_m_000003/attempts"
CONTAINER = "container_e01_1700000000000_0042_01_000007"
OLD_KILL = (
    "Container [pid=1,containerID=x] is running beyond virtual memory limits. Current usage: 90 MB of 1 GB "
    "physical memory used; 2.5 GB of 2 GB virtual memory used. Killing container."
)


class Watcher:
    """A YarnPoller on a clock that jumps."""

    def __init__(self, servers, running=1):
        self.server = servers.start(INFO)
        self.server.pages |= {
            MASTER: {"job": {"mapsTotal": 9, "mapsCompleted": 2, "reducesTotal": 1, "mapsRunning": running}},
            f"{MASTER}/counters": {},
            f"{ATTEMPTS}/{ATTEMPT}/counters": {},
        }
        self.set_attempt(state="RUNNING", progress=50)
        yarn = servers.enter_context(closing(Yarn(Addresses((self.server.url,)), Client())))
        self.inquiries, self.now = YarnPoller(yarn), 0.0

    def set_attempt(self, **fields):
        self.server.pages[ATTEMPTS] = {"taskAttempts": {"taskAttempt": [{"id": ATTEMPT, **fields}]}}

    def see(self, *events):
        return [found for event in events for found in self.inquiries.observe(event, self.now)]

    def start(self, attempt=ATTEMPT, **jvm):
        self.see(Jvm(0, "jvm", "host", 1, 0, **{"role": "task", **jvm}), Attempt(0, "jvm", attempt))
        return self

    def wait(self, seconds):
        end, found = self.now + seconds, []
        while self.now < end:
            found += self.inquiries.step(self.now)
            self.now += 0.25
        return found


def test_unchanged_counters_are_sent_once(servers):
    sizes = {"maps": 9, "reduces": 1, "maps_completed": 2}
    assert Watcher(servers).start().wait(20) == [Counters(0, "jvm", {}, 0.5, sizes)]


def test_the_more_tasks_a_job_runs_the_less_often_each_is_looked_at(servers):
    watcher = Watcher(servers, running=500).start()
    watcher.wait(1500)
    assert 0.5 * JOB_RATE < len(watcher.server.requests) * 500 / 1500 < 1.3 * JOB_RATE


def test_a_stream_of_short_tasks_of_a_large_job_asks_little(servers):
    random.seed(1)
    watcher = Watcher(servers, running=5000)
    for _ in range(50):
        watcher.start().wait(10)
        watcher.see(LogFact(0, "jvm", "done"), Exit(0, "jvm"))
    assert (
        watcher.server.requests.count(watcher.server.requests[1]) == 1 and len(watcher.server.requests) < 20
    )


def test_a_kill_is_learned_after_the_exit_when_the_master_hears_of_it(servers):
    watcher = Watcher(servers).start()
    watcher.wait(1)
    watcher.see(Exit(0, "jvm"))
    assert watcher.wait(5) == []
    watcher.set_attempt(state="FAILED", progress=100, diagnostics=OLD_KILL)
    assert watcher.wait(99) == [LogFact(0, "jvm", "killed", {"used": 2.5 * GIB, "limit": 2 * GIB}, "virtual")]
    assert watcher.inquiries.next_due() == float("inf")


@pytest.mark.parametrize(
    "diagnostics",
    [
        "Speculation: attempt_1_1_m_1_1 succeeded first!",
        "Container preempted by scheduler",
        "Container killed by the ApplicationMaster. Container killed on request. Exit code is 143",
        "Exit code is 137: java -XX:+HeapDumpOnOutOfMemoryError",
    ],
)
def test_other_kills_are_no_memory_failure(servers, diagnostics):
    watcher = Watcher(servers).start()
    watcher.set_attempt(state="KILLED", diagnostics=diagnostics)
    watcher.see(Exit(0, "jvm"))
    assert watcher.wait(99) == [] and ATTEMPTS in watcher.server.requests[-1]


def test_nothing_is_asked_about_a_local_job_or_a_task_that_finished(servers):
    local, finished = Watcher(servers).start("attempt_local1_0001_m_000000_0"), Watcher(servers).start()
    finished.see(LogFact(0, "jvm", "done"), Exit(0, "jvm"))
    for watcher in (local, finished):
        assert watcher.wait(99) == [] and len(watcher.server.requests) == 1


def test_another_frameworks_container_gets_its_size_and_kill_from_the_node_manager(servers):
    page = f"/ws/v1/node/containers/{CONTAINER}"
    node = servers.start({page: {"container": {"totalMemoryNeededMB": 2048}}})
    watcher = Watcher(servers).start("", role="other", container_id=CONTAINER)
    application = "/ws/v1/cluster/apps/application_1700000000000_0042"
    known = f"{application}/appattempts/appattempt_1700000000000_0042_000001/containers/{CONTAINER}"
    watcher.server.pages[known] = {"container": {"nodeHttpAddress": node.url}}
    (resized,) = watcher.wait(9)
    (corrected,) = watcher.see(Jvm(1, "jvm", "host", 1, 0, java="17", container_id=CONTAINER))
    assert (resized.container, corrected.container, corrected.java) == (2 * GIB, 2 * GIB, "17")
    node.pages[page] = {"container": {"state": "DONE", "diagnostics": OLD_KILL}}
    watcher.see(Exit(0, "jvm"))
    assert [fact.code for fact in watcher.wait(99)] == ["killed"]


def test_an_outage_is_announced_once_retried_slowly_and_cleared(servers):
    watcher = Watcher(servers).start()
    working, watcher.server.pages = watcher.server.pages, {}
    (notice,) = watcher.wait(100)
    assert "not a ResourceManager" in notice.text and len(watcher.server.requests) == 4
    watcher.server.pages = working
    assert [type(event) for event in watcher.wait(40) if getattr(event, "text", "") == ""] == [
        Notice,
        Counters,
    ]


def test_a_refusal_is_announced_for_as_long_as_the_task_runs(servers):
    watcher = Watcher(servers).start()
    watcher.server.pages[MASTER] = 403, {}, b""
    (notice,) = watcher.wait(100)
    watcher.see(LogFact(0, "jvm", "done"), Exit(0, "jvm"))
    assert "refuses access" in notice.text and watcher.wait(1) == [Notice(0, "yarn", "")]


def test_the_source_says_that_its_service_is_unreachable(dead_url):
    with closing(yarn_source({"yarn": dead_url})) as source:
        (notice,) = wait_for(source.poll)
    assert dead_url in notice.text and notice.t > 1e9


def test_a_hung_service_blocks_neither_polling_nor_closing(servers):
    released = threading.Event()
    server = servers.start({"/ws/v1/cluster/info": lambda _: released.wait()})
    servers.callback(released.set)
    with closing(yarn_source({"yarn": server.url})) as source:
        wait_for(lambda: server.requests)
        source.observe([Jvm(0, "jvm", "host", 1, 0)])
        assert source.poll() == []


def test_a_job_that_the_cluster_does_not_know_casts_doubt_on_the_address(servers):
    watcher = Watcher(servers).start()
    del watcher.server.pages[MASTER]
    (notice,) = watcher.wait(100)
    assert f"does not know {JOB}" in notice.text
