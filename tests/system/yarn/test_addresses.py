import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.cli.flags.services import yarn_source
from hmtop.errors import HmtopError
from hmtop.system.yarn.addresses import Addresses, configured, web_address
from tests.servers import fetch_job

RM = "yarn.resourcemanager"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rm", "http://rm:8088"),
        (" RM.lan:80 ", "http://rm.lan:80"),
        ("http://rm:8088/cluster/apps/RUNNING?x=1", "http://rm:8088"),
        ("HTTPS://knox/gateway/yarn/ws/v1/cluster/", "https://knox/gateway/yarn"),
        ("[::1]:8088", "http://[::1]:8088"),
    ],
)
def test_addresses_as_people_type_them(typed, meant):
    assert web_address(typed, "--yarn", 8088) == meant


@pytest.mark.parametrize(
    "typed", ["", "hdfs://nn", "rm:port", "rm:99999", "http://", "a b", "http://u:hunter2@rm"]
)
def test_what_is_no_address_is_refused_and_not_repeated(typed):
    with pytest.raises(HmtopError, match="--yarn") as refusal:
        web_address(typed, "--yarn", 8088)
    assert "hunter2" not in str(refusal.value)


@given(st.text("htps:/[]@.%a1 é\0-", max_size=20))
def test_fuzz(typed):
    try:
        address = web_address(typed, "--yarn", 8088)
    except HmtopError as error:
        assert error.where == "--yarn"
    else:
        assert web_address(address, "--yarn", 8088) == address


@pytest.mark.parametrize(
    ("settings", "managers", "history"),
    [
        ({"fs.defaultFS": "file:///"}, (), None),
        ({"mapreduce.framework.name": "yarn"}, ("http://localhost:8088",), None),
        ({f"{RM}.hostname": "rm", "yarn.http.policy": "HTTPS_ONLY"}, ("https://rm:8090",), None),
        (
            {
                "host": "rm",
                f"{RM}.webapp.address": "${host}:1",
                "mapreduce.jobhistory.webapp.address": "hs:2",
            },
            ("http://rm:1",),
            "http://hs:2",
        ),
        (
            {f"{RM}.ha.enabled": "true", f"{RM}.ha.rm-ids": "a, b"}
            | {f"{RM}.hostname.a": "one", f"{RM}.webapp.address.b": "two:9"},
            ("http://one:8088", "http://two:9"),
            None,
        ),
    ],
)
def test_site_files(tmp_path, settings, managers, history):
    listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in settings.items())
    (tmp_path / "yarn-site.xml").write_text(f"<configuration>{listed}</configuration>")
    assert configured(tmp_path) == Addresses(managers, history)


def test_a_broken_site_file_stops_a_job_query_but_not_watching(tmp_path, monkeypatch, capsys):
    (tmp_path / "yarn-site.xml").write_text("<configuration>")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    assert yarn_source({"yarn": None}) is None and "going on without YARN" in capsys.readouterr().err
    assert yarn_source({"yarn": "OFF"}) is None and not capsys.readouterr().err
    with pytest.raises(HmtopError, match=r"yarn-site\.xml"):
        fetch_job("job_1_1", {})


def test_without_a_cluster_httpx_is_not_imported(tmp_path, monkeypatch):
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    code = "import sys, hmtop.cli.flags.services as y; print(y.yarn_source({}), 'httpx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "None False\n"
