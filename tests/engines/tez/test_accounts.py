"""The logs of real Hive queries, laid out as `yarn logs` prints them."""

import gzip
import json
import re
from pathlib import Path

from click.testing import CliRunner

from hmtop.cli import hmtop

FIXTURES = Path(__file__).with_name("fixtures")
GROUP_BY = FIXTURES / "group-by.log.gz"
SORT_BUFFER = FIXTURES / "sort-buffer.log.gz"


def run(*arguments):
    return CliRunner().invoke(hmtop, list(map(str, arguments)), catch_exceptions=False)


def tasks_in(path, *more):
    return json.loads(run("check", path, "--json", *more).stdout)["tasks"]


def unpack(path, folder):
    """Into a folder for each container, as on a node."""
    text = gzip.decompress(path.read_bytes()).decode()
    for container, name, body in re.findall(
        r"Container: (\w+).*?LogType:(\S+).*?LogContents:\n(.*?)End of Log", text, re.S
    ):
        (folder / container).mkdir(exist_ok=True)
        (folder / container / name).write_text(body)
    return folder


def test_a_reused_container_gives_a_task_for_each_attempt():
    text = run("check", GROUP_BY, "--job", "GROUP BY").stdout
    assert re.findall(r"^  (\w+ \d #\d)", text, re.M) == ["Map 1 #0", "Reducer 2 #0"]
    assert "dag_1798522094341_0002_2 SELECT n%3,count(*) FROM t GROUP BY n%3" in text
    assert re.search(r"shuffle +\S+ +667M", text)


def test_folders_an_import_and_the_one_file_agree(tmp_path):
    (tmp_path / "logs").mkdir()
    logs = unpack(GROUP_BY, tmp_path / "logs")
    assert run("import", logs, "-o", tmp_path / "run.jsonl.gz").exit_code == 0
    found = [
        [(task["attempt"], task["engine"], task["alerts"]) for task in tasks_in(path)]
        for path in (GROUP_BY, logs, tmp_path / "run.jsonl.gz")
    ]
    assert found[0] == found[1] == found[2]
    assert [task[1:] for task in found[0]] == [("tez", [])] * 3


def test_an_application_selects_its_dags():
    assert len(tasks_in(GROUP_BY, "--job", "application_1798522094341_0002")) == 3


def test_a_healthy_query_needs_no_change():
    assert json.loads(run("advise", GROUP_BY, "--json").stdout)["changes"] == []


def test_a_death_is_flagged_with_the_size_that_tez_gave_unscaled():
    result = run("check", SORT_BUFFER)
    assert result.exit_code == 1
    assert "Map 1 #0  ▲ over  FLAGGED: sort-buffer" in result.stdout
    assert "setup  0:55      516M" in result.stdout  # 460M and the baseline


def test_a_death_gets_set_lines():
    lines = run("advise", SORT_BUFFER, "--flags").stdout.splitlines()
    assert lines == ["SET tez.runtime.io.sort.mb=168;", "SET tez.task.scale.memory.enabled=true;"]


def test_the_masters_log_alone_tells_of_a_death(tmp_path):
    master = min(unpack(SORT_BUFFER, tmp_path).iterdir())
    assert [task["attempt"] for task in tasks_in(master, "--flagged")] == [
        "attempt_1798524472240_0001_2_00_000000_0"
    ]
