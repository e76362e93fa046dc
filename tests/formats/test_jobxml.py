import contextlib
import csv
import re
from pathlib import Path

import pytest
from hypothesis import given

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.jobconf import job_conf, parse_job_xml
from hmtop.errors import HmtopError
from hmtop.formats import jobxml
from hmtop.formats.settings import load_settings
from tests.formats.mangling import mangled

OURS = Path(__file__).parent / "fixtures/history/job_1798220331751_0003_conf.xml"
SORT_MB, OPTS = keys.SORT_MB.name, keys.OPTS["map"].name
XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'


def entry(name, value, final=""):
    return f"<property><name>{name}</name><value>{value}</value><final>{final}</final></property>"


def document(*entries):
    return f"<configuration {XI}>{''.join(entries)}</configuration>".encode()


def parse(*entries, **arguments):
    return parse_job_xml(document(*entries), "job.xml", **arguments)


def test_a_real_job_xml():
    conf = job_conf(load_settings([OURS]))
    assert (conf.hadoop, conf.job_name, conf.settings[keys.REDUCES.name]) == (3, "sort", "2")
    assert conf.settings[OPTS] == "-XX:+UseParallelGC -XX:MarkSweepDeadRatio=0"


def test_other_peoples_files_give_the_indexed_values(real_files):
    rows = csv.DictReader((real_files / "INDEX.tsv").read_text().splitlines(), delimiter="\t")
    files = [row for row in rows if row["file"].endswith(".xml")]
    assert len(files) == 6
    for row in files:
        configuration = load_settings([real_files / row["file"]])
        conf = job_conf(configuration)
        for claim in row["expected"].split("; "):
            name, relation, value = re.split(r"(=| starts )", claim, maxsplit=1)
            if name == "properties":
                assert len(configuration.names()) == int(value)
            elif name not in keys.KEYS.newest:
                assert configuration.value(name) == value
            else:
                assert conf.settings[keys.KEYS.newest[name]].split()[0] == value, (row["file"], relation)


def test_the_version_of_other_peoples_files(real_files):
    paths = [real_files / "oomcases/map-spill-oom/job.xml", *sorted((real_files / "conf").iterdir())]
    assert [job_conf(load_settings([path])).hadoop for path in paths] == [1, 2, 3, None]


@pytest.mark.parametrize(
    ("entries", "value"),
    [
        ([entry(SORT_MB, 1), entry("io.sort.mb", 2)], "2"),
        ([entry("io.sort.mb", 1, "true"), entry(SORT_MB, 2)], "1"),
        ([entry(SORT_MB, 1, "TRUE"), entry(SORT_MB, 2)], "2"),
        ([entry(SORT_MB, 1), entry(SORT_MB, "")], "1"),
        ([entry(f"\n {SORT_MB} ", " 7\n")], "7"),
        ([f'<property name="{SORT_MB}" value="8"/>'], "8"),
        ([entry("mapred.job.tracker", "a:1"), entry("io.sort.mb", 1), entry("mapreduce.job.maps", 2)], "1"),
        ([entry(SORT_MB, "${a}"), entry("a", "${b}0"), entry("b", 3)], "30"),
        ([entry(SORT_MB, "${a${b}}"), entry("a3", 9), entry("b", 3)], "9"),
        ([entry(SORT_MB, "${missing}")], "${missing}"),
        ([entry(SORT_MB, "${a}"), entry("a", "${a}${a}")], "${a}"),
        ([entry(SORT_MB, "${size}"), entry("size", 1)], "64"),
        ([entry(SORT_MB, "${env.MB}")], "32"),
        ([entry(SORT_MB, "${env.EMPTY:-5}")], "5"),
        ([entry(SORT_MB, "${env.UNSET-6}")], "6"),
    ],
)
def test_which_value_wins(entries, value):
    assert parse(*entries, system={"size": "64"}, env={"MB": "32", "EMPTY": ""}).settings[SORT_MB] == value


@pytest.mark.parametrize("holder", [SORT_MB, OPTS, keys.MAPPER.name, "mapreduce.job.name"])
@pytest.mark.parametrize(
    "secret", ["db.password", "fs.s3a.secret.key", "env.AWS_SECRET", "env.HOME", "jdbc.url", "hop"]
)
def test_no_variable_carries_a_secret_out(holder, secret):
    values = {
        "db.password": "271828",
        "fs.s3a.secret.key": "hunter2",
        "jdbc.url": "jdbc://a:hunter2@b",
        "hop": "${db.password}",
    }
    conf = parse(
        entry(holder, f"${{{secret}}}"),
        *(entry(name, value) for name, value in values.items()),
        env={"AWS_SECRET": "271828", "HOME": "hunter2"},
    )
    assert "hunter2" not in repr(conf)
    assert "271828" not in repr(conf)


def test_only_heap_flags_are_kept_of_java_opts_and_other_keys_not_at_all():
    conf = parse(entry(OPTS, "-Dpw=hunter2\n-Xmx${heap}m"), entry("heap", 300), entry("a.token", "hunter2"))
    assert conf.settings == {OPTS: "-Xmx300m", f"{OPTS}:whole": "[redacted]"}


def test_includes_are_relative_to_the_including_file(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "job.xml").write_bytes(document('<xi:include href="site/a.xml"/>', entry(SORT_MB, 2)))
    (tmp_path / "site/a.xml").write_bytes(document('<xi:include href="b.xml"/>'))
    (tmp_path / "site/b.xml").write_bytes(document(entry(SORT_MB, 1, "true")))
    assert job_conf(load_settings([tmp_path / "job.xml"])).settings == {SORT_MB: "1"}


def test_a_url_is_never_fetched_and_its_fallback_serves():
    asked = []
    inside = f"<xi:fallback>{entry(SORT_MB, 3)}</xi:fallback>"
    fallback = f'<xi:include href="http://example.invalid/a">{inside}</xi:include>'
    assert (parse(fallback, include=asked.append).settings, asked) == ({SORT_MB: "3"}, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not well-formed"),
        (OURS.read_bytes()[:900], "not well-formed"),
        (b"<html></html>", "starts with <html>"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><configuration>&b;</configuration>', "entity"),
        (document("<a>" * 100_000, "</a>" * 100_000), "nested over"),
        (document("<property>", "<a>" * 40, "</a>" * 40, "</property>"), "nested over"),
        (b'<!DOCTYPE a [<!ATTLIST a b CDATA "in every tag">]><configuration/>', "attribute list"),
        (document(f'<a xmlns="{"b" * 201}"/>'), "namespace"),
        (document("<a/>" * jobxml.MAX_TAGS), "tags"),
        (document(" " * jobxml.MAX_BYTES), "larger than"),
        (document('<xi:include href="gone.xml"/>'), "gone.xml"),
        (document('<xi:include href="self.xml"/>'), "nested over"),
        (document('<xi:include href="empty.xml"/>' * 65), "includes"),
    ],
    ids=range(13),
)
def test_refusals(data, cause):
    files = {"self.xml": data, "empty.xml": document()}
    with pytest.raises(HmtopError, match=cause):
        parse_job_xml(data, "job.xml", include=files.get)


@given(mangled(OURS))
def test_damage_gives_allowed_settings_or_a_refusal(text):
    with contextlib.suppress(HmtopError):
        data = f"<configuration>{re.sub('</?configuration>', '', text)}</configuration>".encode(
            errors="replace"
        )
        assert {
            name.removesuffix(":whole") for name in parse_job_xml(data, "job.xml").settings
        } <= keys.KEYS.keys()
