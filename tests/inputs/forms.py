"""The ways in which a file reaches hmtop, and the files that each command reads."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

import zstandard
from click.testing import CliRunner

from hmtop.cli import hmtop

TESTS = Path(__file__).parents[1]
FIXTURES, FORMATS = TESTS / "inputs" / "fixtures", TESTS / "formats" / "fixtures"
LEAK = TESTS / "engines" / "spark" / "fixtures" / "leak-4.zstd"
APP = json.loads(next(line for line in zstandard.open(LEAK, "rt") if "ApplicationStart" in line))["App ID"]


def run(*args, stdin=None, env=None):
    return CliRunner().invoke(hmtop, [*map(str, args)], input=stdin, env=env, catch_exceptions=False)


def result_of(*args, **options):
    """The exit code and the JSON, less what only names the file or dates it."""
    result = run(*args, "--json", **options)
    assert result.exit_code < 2, result.output
    unnamed = ("job_name", "started", "last_seen", "name", "profile", "source", "key")
    return result.exit_code, json.loads(
        result.stdout, object_hook=lambda fields: {k: v for k, v in fields.items() if k not in unnamed}
    )


def event_log():
    with zstandard.open(LEAK) as packed:
        return packed.read()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def powershell(data):
    return data.decode().replace("\n", "\r\n").encode("utf-16")


PACKINGS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstandard.compress,
    "zip": lambda data: zipped({"a/file": data, "__MACOSX/a/._file": b"\0\5"}),
    "tar": lambda data: tarred({"./file": data}),
    "tar.gz": lambda data: gzip.compress(tarred({"file": data})),
    "zstd in zip": lambda data: zipped({"file": zstandard.compress(data)}),
    "utf-16": powershell,
    "utf-16 in gzip": lambda data: gzip.compress(powershell(data)),
}


def _behind(prefix):
    return lambda data: b"".join(
        prefix.replace("?", str(number % 10)).encode() + line
        for number, line in enumerate(data.splitlines(keepends=True))
    )


def _in_parts(data):
    stamp = b"2026-12-30T05:50:00.123456789Z stdout "
    return b"".join(
        stamp + b"P " + line[:150] + b"\n" + stamp + b"F " + line[150:]
        if len(line) > 200
        else stamp + b"F " + line
        for line in data.splitlines(keepends=True)
    )


PREFIXES = {
    "kubectl": _behind("2026-12-30T05:50:0?.12345678?Z "),
    "kubectl --prefix": _behind("[pod/etl-exec-1/spark-kubernetes-executor] 2026-12-30T05:50:0?Z "),
    "compose": _behind("\x1b[36mworker-1  |\x1b[0m "),
    "runtime": _behind("2026-12-30T05:50:0?.1+00:00 stdout F "),
    "journald": _behind("Dec 30 05:50:0? node-7 java[412]: "),
    "airflow": _behind("[2026-12-30, 05:50:0? UTC] {spark_submit.py:495} INFO - "),
    "log4j": _behind("2026-12-30 05:50:0?,123 INFO utils.Wrapper: stdout: "),
    "made up": _behind("<1?> ship@dock#? ~ "),
}
WRAPPINGS = {
    "runtime, in parts": _in_parts,
    "docker's json": lambda data: "".join(
        json.dumps({"log": line, "stream": "stdout"}) + "\n"
        for line in data.decode().splitlines(keepends=True)
    ).encode(),
}
