"""Each limit that hmtop.inputs lists, met by the real command in a process with little memory and time."""

import bz2
import gzip
import itertools
import json
import lzma
import resource
import tarfile
import zipfile

import pytest
import zstandard

from hmtop.engines.mapreduce.saved import console as counters
from hmtop.engines.mapreduce.saved import jhist as history
from hmtop.formats import jobxml
from hmtop.formats import profile_file as profile
from hmtop.text import MIB
from hmtop.trace.importing import scan
from tests.commands import running
from tests.servers import Servers

pytestmark = pytest.mark.slow

MEMORY, CPU_SECONDS = 300 * MIB, 15
HEADER = b'{"format":"hmtop-trace","version":1}\n'
JVM = b'{"event":"jvm","t":1,"jvm":"j","host":"h","pid":1,"started":1}\n'
EVENT = b'{"Event":"SparkListenerLogStart"}\n'
GC_LINE = b"1.0: [GC 9K->1K(99K), 0.1 secs]\n"
INCLUDE = b'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="%s"/>'
LAUGHS = b"".join(b'<!ENTITY e%d "%s">' % (n, b"&e%d;" % (n - 1) * 10) for n in range(1, 12))
ALIASES = [b"a%d: &a%d [%s]\n" % (n, n, b"*a%d, " % (n - 1) * 9) for n in range(1, 30)]
AVRO = {"type": "record", "name": "Event", "fields": [{"name": "type", "type": ["null", "Event"]}]}


def capped(*args):
    """Past either cap the kernel ends it, or Python raises MemoryError."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    with running(*args, preexec_fn=cap) as process:
        _, errors = process.communicate()
    assert "Traceback" not in errors
    return process.returncode, errors


def sparse(start, size):
    def write(path):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(size)

    return write


def bomb(start, filler, pack=gzip.compress):
    """Ten GiB, as one stream after another."""
    return lambda path: path.write_bytes(pack(start) + pack(filler * (8 * MIB // len(filler))) * 1280)


def zipped(members):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(members):
                archive.writestr(f"events_{number + 1}_app-1-0", EVENT + b"\n" * MIB)

    return write


def tar_start():
    info = tarfile.TarInfo("gc.log")
    info.size = 1 << 32
    return info.tobuf()


def holding(*parts):
    return lambda path: path.write_bytes(b"".join(parts))


def conf(*parts):
    return holding(b"<configuration>", *parts, b"</configuration>")


CHECK, CONF = ["check"], ["predict", "--conf"]
REFUSALS = {
    "line.jsonl": (CHECK, sparse(HEADER, 4096 * MIB), "line longer than the limit"),
    "bomb.jsonl.gz": (CHECK, bomb(HEADER, b"\n"), "times its size"),
    "huge.log": (CHECK, sparse(GC_LINE * 20, scan.MAX_BYTES + 1), "larger than the limit"),
    "bomb.log.gz": (CHECK, bomb(GC_LINE, b"\n"), "times its size"),
    "bomb.zstd": (CHECK, bomb(EVENT, EVENT, zstandard.compress), "times its size"),
    "bomb.bz2": (["explain"], bomb(GC_LINE, b"a", bz2.compress), "times its size"),
    "bomb.xz": (["import", "-o", "-"], bomb(GC_LINE, GC_LINE, lzma.compress), "times its size"),
    "bomb.tar.gz": (CHECK, bomb(tar_start(), b"a"), "times its size"),
    "many.zip": (CHECK, zipped(8), "times its size"),
    "line.txt": (["explain"], lambda path: path.write_bytes(b"a" * 257 * MIB), "line longer than the limit"),
    "laughs.yaml": (CONF, holding(b"a0: &a0\n - x\n", *ALIASES), "no setting"),
    "laughs.sh": (CONF, holding(b"A=aaaaaaaa\n", b"A=$A$A\n" * 60), "without end"),
    "nested.json": (CONF, holding(b"[" * 500_000), "nested too deep"),
    "huge.xml": (CONF, sparse(b"<configuration>", 4096 * MIB), "larger than the limit"),
    "laughs.xml": (CONF, holding(b'<!DOCTYPE a [<!ENTITY e0 "a">', LAUGHS, b"]><a>&e11;</a>"), "entity"),
    "deep.xml": (CONF, conf(b"<a>" * 900_000), "nested over"),
    "tags.xml": (CONF, conf(b"<a/>" * jobxml.MAX_TAGS), "tags"),
    "loop.xml": (CONF, conf(INCLUDE % b"loop.xml" * 2), "nested over"),
    "endless.xml": (CONF, conf(INCLUDE % b"/dev/zero"), "cannot read the file"),
    "huge.txt": (["predict", "--counters"], sparse(b"a", 64 * counters.MAX_BYTES), "larger than the limit"),
    "huge.jhist": (["predict", "--history"], sparse(b"Avro-Json\n", history.MAX_BYTES + 1), "larger than"),
    "deep.jhist": (
        ["predict", "--history"],
        holding(b"Avro-Binary\n", json.dumps(AVRO).encode(), b"\n", b"\x02" * MIB),
        "first event",
    ),
    "huge.json": (["predict", "--profile"], sparse(b"{", 4096 * profile.MAX_BYTES), "larger than the limit"),
    "deep.json": (["predict", "--profile"], holding(b"[" * 500_000), "not a profile"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_file_past_a_limit_is_refused(tmp_path, name):
    command, write, cause = REFUSALS[name]
    write(tmp_path / name)
    code, errors = capped(*command, tmp_path / name)
    assert (code, cause in errors) == (2, True), errors


@pytest.mark.parametrize("command", [["explain"], CHECK, CONF, ["heap", "--file"]])
def test_an_endless_device_is_refused(command):
    code, errors = capped(*command, "/dev/zero")
    assert (code, errors.startswith("hmtop: /dev/zero: ")) == (2, True)


@pytest.mark.parametrize(
    ("name", "write", "warning"),
    [
        ("deep.jsonl", holding(HEADER, JVM, b'{"event":"exit","x":', b"[" * MIB, b"\n"), "1 damaged line"),
        ("line.log", sparse(GC_LINE * 20, MEMORY), ""),
        ("open.log", holding(GC_LINE, b"2.0: [GC\n", b"[]\n" * 30_000), ""),
        ("brackets.log", holding(GC_LINE, *[b"2.0: [GC " + b"[" * 8000 + b"\n"] * 200), ""),
    ],
)
def test_a_line_past_a_limit_is_passed_over(tmp_path, name, write, warning):
    write(tmp_path / name)
    code, errors = capped("check", tmp_path / name)
    assert (code, warning in errors) == (0, True), errors


@pytest.mark.parametrize(
    ("headers", "body", "cause"),
    [
        ({}, lambda: itertools.repeat(b" " * MIB), "larger than the limit"),
        ({"Content-Encoding": "gzip"}, lambda: gzip.compress(b" " * 128 * MIB, 1), "larger than the limit"),
        ({}, lambda: b"[" * MIB, "does not answer in JSON"),
    ],
    ids=["endless", "packed", "deep"],
)
def test_a_reply_past_a_limit_is_refused(headers, body, cause):
    with Servers() as servers:
        server = servers.start({"/ws/v1/history/mapreduce/jobs/job_1_0001": (200, headers, body())})
        code, errors = capped(
            "predict", "--job", "job_1_0001", "--yarn", "off", "--history-server", server.url
        )
    assert (code, cause in errors) == (2, True), errors
