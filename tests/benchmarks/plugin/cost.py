"""What the plugin costs a busy job, and the driver of a very large one.

The busy job takes about 45 CPU seconds, in turns with and without the plugin, once for each release and
collector. One pair can differ by 10%, so the plugin's own threads are counted too. For the large job, one
executor speaks for 2,000 busy ones over Spark's own RPC.
"""

import tempfile
from collections import Counter
from pathlib import Path

from hmtop.demo.spark.submit import scratch_spark
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.spark.plan import Batch
from tests.benchmarks.spark.submit import install
from tests.plugin_jobs import flags, found, programs, submitted

_JAVA = {"3.5": 17, "4": 21}
_SIDES = ("executor", "driver")


def _run(line, program, settings, plugin=True):
    installed, jdk = install(Batch("", "", line, _JAVA[line], []))[0], jdk_of(_JAVA[line])
    name, *arguments = program.split()
    words = [
        *(flags() if plugin else ()),
        "--master",
        "local-cluster[1,2,1024]",
        "--class",
        f"hmtop.plugin.{name}",
    ]
    with scratch_spark(installed, jdk) as spark, tempfile.TemporaryDirectory() as scratch:
        with submitted(spark, Path(scratch), [*words, programs(installed, jdk), *arguments], settings):
            pass
        figures = found(Path(scratch))
        assert figures, Path(scratch, "console.log").read_text()[-5000:]
        return Counter(figures)


def job(rounds, tasks):
    """Which of the two goes first changes from pair to pair."""
    total, turn = {True: Counter(), False: Counter()}, False
    print("             CPU s without, with   plugin's threads   more MB in executor, driver")
    for _ in range(rounds):
        for line in _JAVA:
            for gc in ("Parallel", "G1", "Z"):
                settings = {f"spark.{side}.extraJavaOptions": f"-XX:+Use{gc}GC" for side in _SIDES}
                turn = not turn
                runs = {on: _run(line, f"Busy {tasks}", settings, on) for on in (turn, not turn)}
                _print(f"{line} {gc}", runs, 1)
                for on, figures in runs.items():
                    total[on].update(figures)
    _print("all", total, 6 * rounds)


def _print(name, runs, count):
    cpu, threads = (
        {on: sum(runs[on][f"{side}_{what}"] for side in _SIDES) for on in runs} for what in ("cpu", "threads")
    )
    more = ((runs[True][f"{side}_bytes"] - runs[False][f"{side}_bytes"]) / 1e6 / count for side in _SIDES)
    print(
        f"{name:12} {cpu[False]:6.1f} {cpu[True]:6.1f} {cpu[True] / cpu[False] - 1:+7.1%}"
        f" {(threads[True] - threads[False]) / cpu[False]:14.2%}   {' '.join(f'{mb:10.1f}' for mb in more)}",
        flush=True,
    )


def driver(lines, executors, seconds):
    for line in lines:
        figures = _run(
            line, f"Crowd {executors} {seconds}", {"spark.driver.extraJavaOptions": "-XX:+UseG1GC"}
        )
        print(
            f"Spark {line}: the driver took {figures['core_alone']:.1%} of a core with one executor,"
            f" {figures['core_joining']:.1%} while {executors} joined and {figures['core_crowded']:.1%} then."
            f" Its heap held {(figures['heap_crowded'] - figures['heap_alone']) / 1e6:.1f} MB more."
            f" Of the events of {figures['tasks']:.0f} tasks, Spark dropped {figures['dropped']:.0f}.",
            flush=True,
        )
