import json
import re

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.text import GIB, MIB

HIVE = "hive.tez.container.size"
CONFLICTS = {
    "heap-exceeds-container": {HIVE: 2048, "hive.tez.java.opts": "-Xmx3g"},
    "sort-buffer-too-large": {"tez.runtime.io.sort.mb": 900},
    "unordered-buffer-too-large": {
        "tez.runtime.unordered.output.buffer.size-mb": 900,
        "tez.task.scale.memory.enabled": "false",
    },
    "map-join-too-large": {HIVE: 1024, "hive.auto.convert.join.noconditionaltask.size": GIB},
    "shuffle-limits": {HIVE: 1024, "tez.runtime.shuffle.memory.limit.percent": 0.7},
    "reserve-too-large": {"tez.task.scale.memory.reserve-fraction": 1},
    "master-heap-exceeds-container": {"tez.am.launch.cmd-opts": "-Xmx2g"},
}


def run(command, settings, *more):
    arguments = [
        command,
        "--engine",
        "tez",
        *(f"-D{key}={value}" for key, value in settings.items()),
        *map(str, more),
    ]
    return CliRunner().invoke(hmtop, arguments, catch_exceptions=False)


def findings(settings):
    return {
        each["code"]: each["severity"]
        for each in json.loads(run("predict", settings, "--json").stdout)["findings"]
    }


def test_the_json_contract():
    found = json.loads(run("predict", {}, "--json").stdout)
    sizes = [found["task"][name] for name in ("xmx", "max_heap", "container", "sort_buffer")]
    assert (sizes, found["findings"]) == ([819 * MIB, 764411904, GIB, 100 * MIB], [])


def test_site_files_are_read_together_and_keep_their_secrets(tmp_path):
    sites = {
        "tez": {"tez.task.resource.memory.mb": 8192},
        "hive": {HIVE: 2048, "hive.tez.java.opts": "-Dkey=hunter2"},
    }
    for name, site in sites.items():
        entries = "".join(
            f"<property><name>{key}</name><value>{value}</value></property>" for key, value in site.items()
        )
        (tmp_path / f"{name}-site.xml").write_text(f"<configuration>{entries}</configuration>")
    text = run("predict", {}, "--inputs", *(f"--conf={path}" for path in tmp_path.iterdir())).output
    assert f"container 2048M ({HIVE})" in text
    assert "tez.task.resource.memory.mb does not size the task" in text
    assert "hunter2" not in text


@pytest.mark.parametrize("code", CONFLICTS)
def test_a_conflict_is_found_and_its_advice_removes_it(code):
    settings = CONFLICTS[code]
    assert findings(settings)[code] == "error"
    assert run("predict", settings).exit_code == 1
    changes = json.loads(run("advise", settings, "--json").stdout)["changes"]
    assert set(findings(settings | {change["key"]: change["value"] for change in changes}).values()) <= {
        "info"
    }


def test_hive_gets_set_lines_and_tez_flags():
    too_large = {"tez.runtime.io.sort.mb": 900}
    assert re.fullmatch(r"-Dtez.runtime.io.sort.mb=\d+\n", run("advise", too_large, "--flags").stdout)
    assert re.fullmatch(
        r"SET tez.runtime.io.sort.mb=\d+;\n", run("advise", too_large | {HIVE: 1024}, "--flags").stdout
    )


def test_hives_options_are_ignored_without_its_container_size():
    assert findings({"hive.tez.java.opts": "-Xmx3g"}) == {"no-effect": "warning"}
