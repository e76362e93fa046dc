import csv
import gzip
import json
import os
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from tests.commands import on_terminal
from tests.diagnosis.samples import NAMED, SIGNS

REPORTS = Path(__file__).parents[4] / "shared" / "reports"
KILLED = NAMED["mapreduce: Hadoop 3 kill"]


def run(*args, text=None):
    return CliRunner().invoke(hmtop, [*map(str, args)], input=text, catch_exceptions=False)


def first(*args, text=None):
    return json.loads(run("explain", "--json", *args, text=text).stdout)["failures"][0]


@pytest.mark.parametrize(
    ("text", "code"), [(KILLED, 1), (NAMED["mapreduce: timeout"], 0), ("Hello", 2), ("", 2)]
)
def test_the_exit_code_says_what_kind_of_failure_it_is(text, code):
    assert run("explain", text=text).exit_code == run("explain", "-", "--json", text=text).exit_code == code


def test_json_has_the_keys_that_scripts_use():
    failure = first(text=KILLED)
    assert failure.keys() >= {"engine", "role", "failure", "cause", "evidence", "changes"}
    change = {key: failure["changes"][0][key] for key in ("key", "direction", "value")}
    assert change == {"key": "mapreduce.map.memory.mb", "direction": "raise", "value": "8192"}


def test_a_file_a_gzipped_file_and_a_folder_read_as_a_paste_does(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / "console.txt").write_text(KILLED)
    (tmp_path / "plain" / "dump.hprof").write_bytes(b"JAVA PROFILE\0\0")
    (tmp_path / "console.gz").write_bytes(gzip.compress(KILLED.encode()))
    for name in ("plain/console.txt", "plain", "console.gz"):
        assert first(tmp_path / name) == first(text=KILLED)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.txt", None, "No such file"),
        ("wide.txt", KILLED.encode("utf-16-le"), "byte-order mark"),
        ("cut.gz", gzip.compress(KILLED.encode())[:40], "damaged"),
    ],
    ids=["missing", "wide", "cut"],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    result = run("explain", tmp_path / name)
    assert result.exit_code == 2
    assert name in result.stderr
    assert cause in result.stderr


def test_settings_give_exact_values_and_keep_their_secrets(tmp_path):
    values = {
        "mapred.child.java.opts": "-Xmx3g -Dzone=UTC -Ddb.password=hunter2",
        "fs.s3a.secret.key": "hunter2",
    }
    rows = "".join(f"<property><name>{k}</name><value>{v}</value></property>" for k, v in values.items())
    (tmp_path / "job.xml").write_text(f"<configuration>{rows}</configuration>")
    flags = ("--conf", tmp_path / "job.xml", "-D", "mapreduce.map.memory.mb=4096")
    failure = first(*flags, text=NAMED["mapreduce: set-up"])
    assert [change["value"] for change in failure["changes"][:2]] == [
        None,
        "7680",
    ]
    assert "hunter2" not in json.dumps(failure)


def test_conf_takes_sparks_defaults(tmp_path):
    (tmp_path / "spark-defaults.conf").write_text("# ours\nspark.executor.memory  3g\n")
    failure = first("--conf", tmp_path / "spark-defaults.conf", text=NAMED["spark: exit 52"])
    assert failure["changes"][0]["value"] == "6g"


def test_conf_also_takes_a_setting_as_spark_submit_does():
    failure = first("--conf", "spark.executor.memory=5g", text=NAMED["spark: exit 52"])
    assert failure["changes"][0]["value"] == "10g"


def test_text_from_the_log_cannot_command_the_terminal():
    assert (
        "\x1b" not in run("explain", text="java.lang.OutOfMemoryError: Java heap space \x1b]0;x\x07").stdout
    )


def test_a_long_read_shows_its_progress():
    out, into = os.pipe()
    with on_terminal("explain", stdin=out) as terminal, os.fdopen(into, "wb") as pipe:
        for _ in range(2):
            pipe.write(b"all is well here, so far\n" * 100_000)
            time.sleep(0.8)
        pipe.write(KILLED.encode())
        pipe.close()
        assert terminal.expect(r"(?s)Reading standard input: \d.*A map ran out of physical memory")
    os.close(out)


@pytest.mark.skipif(not REPORTS.is_dir(), reason="../shared/reports is missing: put it beside the checkout")
def test_public_reports_get_a_sound_change_and_no_harmful_one():
    for row in csv.DictReader((REPORTS / "INDEX.tsv").read_text().splitlines(), delimiter="\t"):
        failure = first(REPORTS / row["file"])
        changes = [SIGNS[change["direction"]] + change["key"] for change in failure["changes"]]
        assert all(failure[key] in row[key].split("|") for key in ("engine", "role", "failure")), row["file"]
        assert not row["sound"] or set(changes[:3]) & set(row["sound"].split()), row["file"]
        assert not set(changes) & set((row["harmful"] or "").split()), row["file"]
