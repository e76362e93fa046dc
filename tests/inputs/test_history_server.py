import re
import socket

import pytest
import zstandard

from hmtop.inputs import history_server as client
from hmtop.inputs import http
from tests.engines.spark.material import answer
from tests.inputs.forms import APP, FIXTURES, LEAK, event_log, result_of, run, zipped
from tests.inputs.services import history_server
from tests.servers import Servers, moved

pytestmark = pytest.mark.timeout(1200)  # the first run fetches Spark

API, RUNS = "/api/v1/applications", 7


def nightly(number):
    """The first four end in the same millisecond, and the last has not ended."""
    *lines, end = event_log().replace(APP.encode(), b"app-1-%d" % number).splitlines(keepends=True)
    lines = re.sub(rb'"App Name":"[^"]*"', b'"App Name":"Nightly ETL"', b"".join(lines))
    later = re.sub(rb"\d{13}", lambda time: b"%d" % (int(time[0]) + max(number - 3, 0) * 1000), end)
    return lines if number == RUNS - 1 else lines + later


@pytest.fixture(scope="module")
def server(maven, tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    (folder / f"{APP}.lz4").write_bytes((FIXTURES / "leak-4.lz4").read_bytes())
    for number in range(1, RUNS):
        (folder / f"app-1-{number}{'.inprogress' * (number == RUNS - 1)}").write_bytes(nightly(number))
    (rolled := folder / "eventlog_v2_app-1-0").mkdir()
    (rolled / "appstatus_app-1-0").touch()
    lines = nightly(0).splitlines(keepends=True)
    for number, part in enumerate((lines[:20], lines[20:]), 1):
        (rolled / f"events_{number}_app-1-0.zstd").write_bytes(zstandard.compress(b"".join(part)))
    with history_server(folder, RUNS + 1) as url:
        yield url


@pytest.mark.parametrize("command", ["check", "advise", "explain"])
def test_an_id_or_a_page_gives_what_the_file_does(server, command):
    for named in ([server, "--job", APP], [f"{server}/history/{APP}/executors/"], [f"{server}{API}/{APP}"]):
        assert result_of(command, *named) == result_of(command, FIXTURES / "leak-4.lz4")


@pytest.mark.parametrize("page", [2, 1000])
def test_a_name_finds_every_run_on_every_page(monkeypatch, server, page):
    monkeypatch.setattr(client, "PAGE", page)
    _, report = result_of("check", f"{server}/?page=1", "--job", "nightly etl")
    assert sorted(task["job_id"] for task in report["tasks"]) == [f"app-1-{n}" for n in range(RUNS)]


def test_the_fleet_has_every_run_and_fetches_each_finished_log_once(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first, second = (answer("fleet", server) for _ in range(2))
    assert {job["name"]: job["runs"] for job in first["jobs"]}["Nightly ETL"] == RUNS
    assert (second["jobs"], first["cached"], second["cached"]) == (first["jobs"], 0, RUNS)
    assert result_of("advise", server, "--job", "Nightly ETL")[1]["runs"] == RUNS


@pytest.mark.parametrize("named", [["", "--job", "nobody"], ["/history/app-9-9/jobs/"]])
def test_an_application_that_it_lacks(server, named):
    result = run("advise", server + named[0], *named[1:])
    assert (result.exit_code, result.stdout, "it has no application" in result.stderr) == (2, "", True)


@pytest.fixture
def faulty():
    with Servers() as servers:
        yield lambda logs: servers.start({f"{API}/{APP}": {"id": APP}, f"{API}/{APP}/logs": logs})


ZIP = zipped({APP: event_log()})
WHOLE, BROKEN = (200, {}, ZIP), (200, {"Content-Length": str(len(ZIP))}, ZIP[:999])


def test_a_bearer_token_is_sent_and_never_shown(faulty):
    url = faulty(
        lambda request: WHOLE if request.headers["Authorization"] == "Bearer right" else (403, {}, b"")
    ).url
    named = ("check", url, "--job", APP)
    assert result_of(*named, env={client.TOKEN_VARIABLE: "right"}) == result_of("check", LEAK)
    refused = run(*named, env={client.TOKEN_VARIABLE: "CANARY"})
    assert (refused.exit_code, client.TOKEN_VARIABLE in refused.stderr, "CANARY" in refused.output) == (
        2,
        True,
        False,
    )


def test_a_download_that_breaks_is_tried_again(faulty):
    replies = iter([BROKEN, BROKEN, WHOLE])
    assert result_of("check", faulty(lambda _: next(replies)).url, "--job", APP) == result_of("check", LEAK)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (BROKEN, "connection broke"),
        ((200, {}, ZIP[:999]), "cut short"),
        ((500, {}, b""), "HTTP 500"),
        ((200, {}, b"<html>Log in</html>"), "does not answer as"),
        (moved("http://127.0.0.1:9/login"), "redirects"),
    ],
    ids=range(5),
)
def test_a_faulty_server_gives_no_advice(faulty, reply, cause):
    url = faulty(reply).url.replace("//", "//me:CANARY@")
    result = run("advise", f"{url}/?token=CANARY", "--job", APP)
    assert (result.exit_code, result.stdout, cause in result.stderr) == (2, "", True), result.output
    assert "CANARY" not in result.output


def test_a_server_that_is_down_or_silent(monkeypatch):
    monkeypatch.setattr(client, "Http", lambda *args, **more: http.Http(*args, timeout=0.2, **more))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "gave no answer" in run("advise", url, "--job", APP).stderr
    result = run("advise", url, "--job", APP)
    assert (result.exit_code, "cannot be reached" in result.stderr) == (2, True)
