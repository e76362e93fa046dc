import os
import sys
import time

from hmtop.sources.python import PythonWatch
from hmtop.text import MIB
from tests.probe.test_family import WORKER, site_of, started


def test_a_peak_between_two_samples_is_kept_and_told_once():
    watch = PythonWatch(os.getpid(), "jvm")
    with started(sys.executable, WORKER, "holds_the_gil", "2") as worker:
        worker.stdout.readline()
        assert 0 < watch.take({worker.pid}) < 30 * MIB
        worker.stdin.write(b"\n")
        worker.stdout.readline()
        watch.close()
        time.sleep(0.2)
        assert watch.take(set()) > 200 * MIB
    assert [growth.site for growth in watch.news(1.0)] == [site_of("holds_the_gil")]
    assert watch.news(2.0) == []


def test_a_jvm_with_no_python_has_no_reading():
    with started("/bin/sleep", "10") as child:
        assert PythonWatch(os.getpid(), "jvm").take({child.pid, os.getppid()}) is None
