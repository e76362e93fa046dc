"""The sorter for map spills beside QuickSort: python -m tests.benchmarks.sorter jobs|spills|places

`jobs [NAME]...` runs whole jobs in local mode, in turns. `spills` times each kind of key in a warm JVM.
`places` runs one job on YARN and in local mode, on Java 8 and 17. Each output must equal QuickSort's.

The jobs have `Text` keys and four reducers. Times are of CPU, and a job's count its whole JVM.
"""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import click

from hmtop.demo.cluster import running_cluster
from hmtop.demo.site import LIGHT_JVM
from hmtop.model.sorter import SORTER_CLASS
from tests.benchmarks.corpus.tools import jdk_of, workload_jars
from tests.sorter import DECLINED, NATIVE, flags, local_job, output_of, programs, spills

SORTERS = {"quicksort": "org.apache.hadoop.util.QuickSort", "hmtop": SORTER_CLASS}
COUNT, EXAMPLES = "hmtop.sorter.CountJob", "org.apache.hadoop.examples.terasort"
TERASORT_ROWS = 4_000_000
JOBS = {
    "distinct": ("distinct 8000000", "in out"),
    "terasort": (None, "-Dfs.local.block.size=134217728 in out"),
    "words": ("words 4000000", "in out combine"),
    "few-keys": ("few 4000000", "in out combine"),
    "sorted": ("sorted 3000000", "in out"),
    "long-prefix": ("prefix 700000", "in out"),
    "tiny-spills": ("distinct 1000000", "-Dmapreduce.task.io.sort.mb=1 in out"),
    "tiny-job": ("distinct 20000", "in out"),
}
"""CountJob's input, and the job's arguments."""
SPILLS = [
    *(("Text", shape) for shape in ("distinct", "words", "few", "sorted", "paths")),
    *((f"{key}Writable", "distinct") for key in ("Int", "Long", "Double", "VLong")),
]
SPILL_RECORDS = 2_000_000
java_option = click.option("--java", default=17)


def cpu_of(command, folder):
    """Seconds of the whole JVM, and of its sorts."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as jvm:
        said = jvm.stdout.read()
        _, status, usage = os.wait4(jvm.pid, 0)
    assert status == 0 and DECLINED not in said, said
    return usage.ru_utime + usage.ru_stime, sum(map(int, re.findall(r"sorted \d+ in (\d+)", said))) / 1e9


def prepared(name, jdk, folder):
    """Writes the job's input, and gives the function from a sorter to its command."""
    jars = list(workload_jars().glob("hadoop-mapreduce-examples-*"))
    line, last = JOBS[name][0], JOBS[name][1].split()
    if line:
        (folder / "in").write_text(line)
    else:
        cpu_of(local_job(jdk, folder, f"{EXAMPLES}.TeraGen", str(TERASORT_ROWS), "in", jars=jars), folder)
    main = COUNT if line else f"{EXAMPLES}.TeraSort"
    timed = *flags()[:2], "-Dmap.sort.class=hmtop.sorter.Timed", "-Dmapreduce.job.reduces=4"
    return lambda sorter: local_job(jdk, folder, main, *timed, f"-Dtimed.sorter={sorter}", *last, jars=jars)


@click.group()
def main():
    pass


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(JOBS)))
@click.option("--rounds", default=3)
@java_option
def jobs(names, rounds, java):
    for name in names or JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            folder, outputs, times = Path(scratch), [], {sorter: [] for sorter in SORTERS}
            command = prepared(name, jdk_of(java), folder)
            for sorter in ([*SORTERS, *reversed(SORTERS)] * rounds)[: 2 * rounds]:
                times[sorter].append(cpu_of(command(SORTERS[sorter]), folder))
                outputs.append(output_of(folder / "out"))
                shutil.rmtree(folder / "out")
        assert outputs[0] and all(output == outputs[0] for output in outputs)
        (job, sort), (our_job, our_sort) = (
            map(statistics.median, zip(*each, strict=True)) for each in times.values()
        )
        each_round = " ".join(f"{ours[0] / peer[0]:.2f}" for peer, ours in zip(*times.values(), strict=True))
        print(
            f"{name}: sort {sort:.2f} s to {our_sort:.2f} s, {sort / our_sort:.1f} times as fast;"
            f" job {job:.1f} s to {our_job:.1f} s, {our_job / job:.2f} of it ({each_round})",
            flush=True,
        )


@main.command("spills")
@java_option
def warm_spills(java):
    with spills(jdk_of(java), "-Xmx2g") as ask:
        for key, shape in SPILLS:
            ask("time", key, shape, SPILL_RECORDS // 10, 4)
            peer, ours = (
                int(n) / SPILL_RECORDS for n in ask("time", key, shape, SPILL_RECORDS, 4)[0].split()
            )
            print(f"{key}, {shape}: {peer:.0f} to {ours:.0f} ns a record, {peer / ours:.1f} times as fast")


@main.command()
def places():
    with running_cluster() as cluster:
        folder = cluster.folder
        (folder / "in").write_text("paths 400000")

        def run(name, jdk, local, added):
            placed = [f"-D{key}={value}" for key, value in cluster.placement(jdk, local).items()]
            *java, classpath = cluster.java(jdk, LIGHT_JVM)
            own = "-Dmapreduce.task.io.sort.mb=12", "-Dmapreduce.job.reduces=2", "in", name, "combine"
            command = [*java, f"{classpath}:{programs()}", COUNT, *added, *placed, *own]
            done = subprocess.run(
                command, cwd=folder, env=cluster.environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            logs = cluster.logs(re.search(r"job_\w+", done.stderr)[0]).rglob("syslog")
            assert (done.stderr + "".join(map(Path.read_text, logs))).count(NATIVE) == bool(added)
            return output_of(folder / name)

        expected = run("quicksort", cluster.jdk, True, [])
        for java, place in ((java, place) for java in (8, 17) for place in ("local", "YARN")):
            assert expected and run(f"{place}{java}", jdk_of(java), place == "local", flags()) == expected
            print(f"{place}, Java {java}: sorted natively, and the same output", flush=True)


if __name__ == "__main__":
    main()
