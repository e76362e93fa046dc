import gzip
import os
import subprocess
import sys

import fsspec
import pytest
import s3fs
from fsspec.implementations.memory import MemoryFileSystem

from hmtop.inputs.stores import address_of
from tests.commands import running
from tests.inputs.forms import APP, FIXTURES, FORMATS, LEAK, TESTS, event_log, result_of, run, zipped
from tests.inputs.services import s3_environment, s3_server
from tests.servers import Servers

HISTORY = next((FORMATS / "history").glob("*.jhist"))
TRACE = TESTS / "trace" / "version1.jsonl.gz"


@pytest.fixture(scope="module")
def bucket():
    with s3_server() as url, pytest.MonkeyPatch.context() as patch:
        for name, value in s3_environment(url).items():
            patch.setenv(name, value)
        store = s3fs.S3FileSystem(skip_instance_cache=True)
        store.mkdir("logs")
        lines = event_log().splitlines(keepends=True)
        for number, part in enumerate((lines[:20], lines[20:]), 1):
            store.pipe(f"logs/spark/eventlog_v2_{APP}/events_{number}_{APP}", b"".join(part))
        store.pipe("logs/all.zip", zipped({APP: event_log()}))
        store.pipe("logs/emr/stderr.gz", gzip.compress((FIXTURES / "s4-sort.txt").read_bytes()))
        for path in (*HISTORY.parent.iterdir(), FIXTURES / "submit.sh", TRACE):
            store.pipe(f"logs/done/{path.name}", path.read_bytes())
        yield


@pytest.mark.slow
def test_the_fleet_reads_a_bucket_once(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first, second = (result_of("fleet", "s3://logs/")[1] for _ in range(2))
    assert (first["problems"], first["cached"], second["cached"]) == ([], 0, 4)
    assert [job["runs"] for job in first["jobs"]] == [1] * len(second["jobs"]) and first["jobs"][2:]


@pytest.mark.parametrize(
    ("command", "address", "local"),
    [
        (["check"], "s3://logs/spark", LEAK),
        (["advise"], "s3a://logs/spark/", LEAK),
        (["check"], "s3://logs/spark/*/events_*", LEAK),
        (["check"], "s3://logs/all.zip", LEAK),
        (["check"], "s3://logs/", TRACE),
        (["explain"], "s3://logs/emr", FIXTURES / "s4-sort.txt"),
        (["predict", "--conf"], "s3://logs/done/submit.sh", FIXTURES / "submit.sh"),
        (["predict", "--history"], f"s3://logs/done/{HISTORY.name}", HISTORY),
    ],
)
@pytest.mark.slow
def test_a_bucket_gives_what_the_disk_does(bucket, command, address, local):
    assert result_of(*command, address) == result_of(*command, local)


@pytest.mark.parametrize(
    "address", ["s3://logs/absent", "s3://absent/x", "s3://logs/x*", "s3a://me:CANARY/x@logs/spark"]
)
@pytest.mark.slow
def test_what_is_not_there(bucket, address):
    result = run("advise", address)
    assert (result.exit_code, result.stdout, "CANARY" in result.output) == (2, "", False)


@pytest.mark.parametrize(("breaks", "code"), [(1, 1), (99, 2)])
@pytest.mark.slow
def test_a_connection_that_breaks_is_taken_up_or_reported(breaks, code):
    data, left = event_log() + b"\n" * 300_000, iter(range(breaks))

    def get(request):
        rest = data[int(request.headers["Range"][6:-1]) :]
        return 206, {"Content-Length": str(len(rest))}, rest if next(left, None) is None else rest[:999]

    with Servers() as servers:
        server = servers.start({"/logs/app": get})
        server.head = {"Content-Length": str(len(data)), "ETag": '"1"'}
        with running("check", "s3://logs/app", env=os.environ | s3_environment(server.url)) as process:
            errors = process.communicate()[1]
    assert (process.returncode, errors.count("\n")) == (code, code - 1), errors


@pytest.mark.slow
def test_a_store_that_refuses():
    denied = (403, {}, b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>")
    with Servers() as servers:
        url = servers.start({"/logs": denied, "/logs/spark": denied}).url
        with running("advise", "s3://logs/spark", env=os.environ | s3_environment(url)) as process:
            output, errors = process.communicate()
    assert (process.returncode, output, errors.count("\n"), "credentials" in errors) == (2, "", 1, True)


@pytest.mark.parametrize(
    ("address", "module", "extra"),
    [
        ("s3a://b/x", "s3fs", "s3"),
        ("gs://b/x", "gcsfs", "gcs"),
        ("abfss://c@acme.dfs.core.windows.net/x", "adlfs", "azure"),
        ("hdfs://127.0.0.1:9/x", "pyarrow", "hdfs"),
        ("webhdfs://127.0.0.1:9/x", "requests", "webhdfs"),
    ],
)
@pytest.mark.slow
def test_a_missing_extra_gives_its_command(address, module, extra):
    script = f"import sys; sys.modules[{module!r}] = None; from hmtop.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "check", address], capture_output=True, text=True)
    assert (done.returncode, f"pip install 'hmtop[{extra}]'" in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("host", ["gs://logs", "abfss://logs@acme.dfs.core.windows.net", "hdfs://nn:8020"])
def test_other_stores_addresses_reach_their_file_system(monkeypatch, host):
    """No such service is here, so a file system in memory stands in for each SDK."""
    asked = []
    MemoryFileSystem().pipe(f"/x/{APP}", event_log())
    monkeypatch.setattr(fsspec, "url_to_fs", lambda url, **_: asked.append(url) or (MemoryFileSystem(), "/x"))
    assert result_of("check", f"{host}/x") == result_of("check", LEAK)
    assert asked == [address_of(f"{host}/x")[0]] == [f"{host}/x".replace("abfss", "abfs")]


def test_a_local_file_loads_no_stores_library():
    with running("check", LEAK, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}) as process:
        loaded = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert "msgspec" in loaded and not loaded & {"fsspec", "httpx", "yaml", "cramjam", "tarfile"}
