"""A real JVM that logs as a Hive map join does, from the log's first line to the verdict."""

from tests.sources.staged import Watcher, job_xml, start_task
from tests.sources.test_node import log

SETTINGS = {
    "mapred.mapper.class": "org.apache.hadoop.hive.ql.exec.mr.ExecMapper",
    "mapreduce.job.reduces": "0",
}


def test_a_loaded_table_is_quiet_and_a_leak_beside_it_is_caught(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    puppet = start_task(jvms, tmp_path, "-Xmx512m")
    with Watcher(puppet.pid) as watcher:

        def collect(*commands):
            watcher.tasks()
            puppet.do(*commands, "gc")
            return watcher.tasks()[0]

        watcher.until(lambda task: task.rss)
        log(
            tmp_path,
            "MapTask: numReduceTasks: 0",
            "MapJoinOperator: Initializing Operator: MAPJOIN[2]",
            "MapJoinOperator: Load back 1 hashtable file from tmp file uri: file:/t.hashtable",
        )
        collect("array 120")
        log(tmp_path, "FileSinkOperator: Initializing Operator: FS[3]")
        loaded = [collect() for _ in range(3)][-1]
        assert (loaded.verdict, loaded.alerts) == ("ok", ())
        assert collect("array 100").verdict == "over"
