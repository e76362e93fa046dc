"""--spark, against a stand-in that serves a real log's batches as the plugin's page does."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from hmtop.engines.spark.plugin import live
from hmtop.engines.spark.plugin.logged import EVENT
from hmtop.events.jvm import Exit, Jvm, Sample
from hmtop.monitor.monitor import Monitor
from hmtop.system.yarn.client import Client
from tests.engines.spark.material import answer, run
from tests.engines.spark.plugin.test_logged import events_of
from tests.servers import moved

APPLICATION = "application_1700000000000_0042"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(live, "_PATIENCE", 0.3)
    monkeypatch.setattr(live, "_RETRY", 0.05)


def pages(name="full-cache", prefix="", whole=False):
    batches = [
        batch for event in events_of(name) if event["Event"] == EVENT for batch in event["hmtopBatches"]
    ]
    batches = [batch for batch in batches if whole or not batch.get("end")]
    described = next(batch["jvm"] for batch in batches if batch["id"] == "0")

    def page(request):
        since = int(parse_qs(urlsplit(request.path).query)["since"][0])
        told = {"hmtopVersion": 1, "application": APPLICATION, "hmtopBatches": batches[since:]}
        return told | {"now": described["started"] + 20_000, "next": len(batches)}

    root = f"{prefix}/api/v1/applications"
    properties = [["spark.master", "yarn"], ["spark.executor.memory", "768m"], ["spark.my.token", "hunter2"]]
    return {
        f"{prefix}/hmtop/": page,
        root: [{"id": APPLICATION, "name": "etl"}],
        f"{root}/{APPLICATION}/environment": {"sparkProperties": properties},
    }


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("localhost", "http://localhost:4040"),
        ("localhost:4041/executors/", "http://localhost:4041"),
        ("https://gateway/spark/SQL/execution/?id=3", "https://gateway/spark"),
        (f"http://rm:8088/proxy/{APPLICATION}/jobs/", f"http://rm:8088/proxy/{APPLICATION}"),
        (f"http://rm:8088/cluster/app/{APPLICATION}", f"http://rm:8088/proxy/{APPLICATION}"),
        ("http://hub/user/ann/proxy/4040/stages/stage/?id=1", "http://hub/user/ann/proxy/4040"),
        ("http://gateway/jobs/ann/ui/jobs/job/", "http://gateway/jobs/ann/ui"),
    ],
)
def test_any_page_of_the_ui_names_it(typed, address):
    assert live.ui_address(typed) == address


def test_ps_follows_a_driver_to_its_proxy_and_corrects_its_clock(servers):
    proxied = pages(prefix=f"/proxy/{APPLICATION}")
    proxy = servers.start(proxied)
    driver = servers.start({path.partition(APPLICATION)[2]: moved(proxy.url + path) for path in proxied})
    task = next(task for task in answer("ps", "--spark", driver.url)["tasks"] if task["executor"] == "0")
    assert (task["job_id"], task["job_name"], task["verdict"]) == (APPLICATION, "etl", "ok")
    assert task["container"] and task["live_high"] < task["max_heap"]


def test_a_recording_ends_with_the_application_and_holds_no_secret(servers, tmp_path):
    served = pages("leak-zgc", whole=True)
    driver, page = servers.start(served), served["/hmtop/"]
    driver.pages["/hmtop/"] = lambda request: driver.pages.pop("/hmtop/") and page(request)
    assert run("record", "--spark", driver.url, "-o", tmp_path / "trace", "--interval", "0.05").exit_code == 0
    assert "hunter2" not in (tmp_path / "trace").read_text()
    causes = {task["executor"]: task["cause"] for task in answer("check", tmp_path / "trace")["tasks"]}
    assert causes == {"0": "accumulation", "driver": None}


def until(application, kind):
    events = []
    while not any(isinstance(event, kind) for event in events):
        events += application.poll()
        time.sleep(0.02)
    return events


def test_the_screen_takes_up_a_driver_that_comes_back(servers):
    driver = servers.start(pages())
    application, monitor = live.LiveApplication(driver.url, Client(), False, False), Monitor()
    try:
        monitor.feed_all(until(application, Sample))
        assert sum(isinstance(event, Jvm) for event in application.preamble()) == 2
        driver.pages = {}
        monitor.feed_all(until(application, Exit))
        driver.pages = pages()
        monitor.feed_all(until(application, Sample))
    finally:
        application.close()
    states = [task.state == "ended" for task in monitor.snapshot().tasks if task.executor == "0"]
    assert states == [True, False]


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (moved("/jobs/"), "spark-submit $(hmtop plugin)"),
        ((200, {}, b"<html>History Server</html>"), "spark-submit $(hmtop plugin)"),
        ([], "spark-submit $(hmtop plugin)"),
        ((200, {}, json.dumps({"hmtopVersion": 2, "hmtopBatches": 0}).encode()), "Upgrade hmtop"),
        ((403, {}, b""), "refuses access"),
    ],
)
def test_an_address_without_the_plugin_is_refused_with_the_remedy(servers, page, said):
    driver = servers.start(pages() | {"/hmtop/": page})
    result = run("ps", "--spark", driver.url)
    assert result.exit_code == 2 and driver.url in result.stderr and said in result.stderr


def test_bad_usage(dead_url):
    assert "cannot be reached" in run("ps", "--spark", dead_url).stderr
    assert "not a web address" in run("ps", "--spark", "spark://master:7077").stderr
    assert "Drop --pid" in run("ps", "--spark", dead_url, "--all").stderr


def test_the_state_of_a_stream_reaches_each_executor(servers):
    served, reading = pages(), {"name": "dedupe", "input": 9, "rows": 9, "bytes": 900}
    page = served["/hmtop/"]
    served["/hmtop/"] = lambda request: page(request) | {"streams": [reading]}
    application = live.LiveApplication(servers.start(served).url, Client(), False, True)
    application.close()
    (fact,) = (event for event in application.poll() if getattr(event, "code", "") == "state")
    assert (fact.text, fact.values["bytes"], fact.values["executors"]) == ("dedupe", 900, 1)
