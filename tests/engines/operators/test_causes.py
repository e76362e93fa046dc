import pytest

from tests.engines.mapreduce.tasks import syslog_parser
from tests.engines.operators.test_allowances import HIVE, JOIN, MAP, SINK
from tests.monitor.script import SETTINGS, Script


@pytest.mark.parametrize(("lines", "cause"), [(JOIN, "setup-data"), ((*JOIN, SINK), "accumulation")])
def test_a_join_is_blamed_only_while_its_table_loads(lines, cause):
    script = Script(settings=SETTINGS | HIVE).mapping()
    parser = syslog_parser(script.key, 0)
    for line in ("MapTask: soft limit at 83886080", MAP, *lines):
        for fact in parser.feed(f"2026-01-01 00:00:00,000 INFO [main] org.apache.{line}"):
            script.log(fact.code, fact.text, **fact.values)
    for old in range(130, 600, 20):
        script.full(old)
    script.log("out_of_memory", "Java heap space", ("java.util.HashMap.resize(HashMap.java:1)",)).exit()
    assert script.view.diagnosis.cause == cause


def test_a_task_that_dies_within_its_allowance_is_not_said_to_leak():
    script = Script(settings=SETTINGS | HIVE).mapping()
    for old in range(130, 560, 20):
        script.full(old)
    script.log("out_of_memory", "Java heap space", ("java.util.HashMap.resize(HashMap.java:1)",)).exit()
    assert "no more than predicted" in script.view.diagnosis.summary
