"""A real Pig job and a real Hive query on YARN, watched with no profile."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from hmtop.demo.site import QUICK_START
from tests.benchmarks.corpus import pack, recorder
from tests.benchmarks.corpus.case import Case
from tests.benchmarks.scorecard import figures
from tests.benchmarks.scorecard.replay import judge
from tests.benchmarks.scorecard.rules import Hmtop

pytestmark = [pytest.mark.hadoop, pytest.mark.timeout(900)]

QUICK = {f"mapreduce.{side}.java.opts": " ".join(QUICK_START) for side in ("map", "reduce")}
SCRIPTS = {
    "pig": """a = LOAD '<accounts-1>' AS (visitor:chararray, country:chararray); g = GROUP a BY country;
              r = FOREACH g GENERATE group, COUNT(a); STORE r INTO '<out>';""",
    "hive": """CREATE TEMPORARY EXTERNAL TABLE a (visitor string, country string)
               ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION 'file://<accounts-1>';
               SELECT country, count(*) FROM a GROUP BY country""",
}


@pytest.fixture(scope="module")
def recorded(cluster, tmp_path_factory):
    """Both at once, since each waits for its containers much of the time."""
    root = tmp_path_factory.mktemp("corpus")

    def run(tool):
        case = Case(tool, tool, SCRIPTS[tool], cluster.jdk.release, QUICK)
        recorder.record(cluster, case, root / tool)
        assert (root / tool).exists(), (root / f".{tool}" / "console.log").read_text()[-3000:]
        pack.pack(case, root / tool, root)
        return judge(root, tool)

    with ThreadPoolExecutor() as pool:
        return dict(zip(SCRIPTS, pool.map(run, SCRIPTS), strict=True))


@pytest.mark.parametrize("tool", SCRIPTS)
def test_a_healthy_job_is_followed_to_its_end_and_is_quiet(recorded, tool):
    tasks = recorded[tool]
    assert len(figures.healthy(tasks)) == 2
    assert {(task.final.kind, task.final.ending) for task in tasks} == {("map", "done"), ("reduce", "done")}
    assert all(task.final.predicted_resident for task in tasks)
    assert figures.healthy_never_flagged(tasks, Hmtop) == [None, None]
