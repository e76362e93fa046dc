"""What watching costs on real JVMs at one sample a second, beside one `jstat -gc` each in the same run.

The targets are real JVMs with a task's command line and a job.xml of 1,000 settings. CPU time includes
start-up. It also checks that memory, threads and open files stay level as 10,000 JVMs come and go.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import click
import psutil

from hmtop.feeds.live import LINGER, MAX_ENDED
from hmtop.monitor.monitor import Monitor
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from tests.jvms import Jvms, java_home
from tests.monitor.script import Script
from tests.sources.staged import job_xml, start_task

HMTOP = str(Path(sys.executable).with_name("hmtop"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def jstat(*arguments):
    return [str(java_home() / "bin" / "jstat"), "-gc", *map(str, arguments)]


def peak_rss(pid):
    """Not from wait4, whose figure includes the RSS of the parent that forked it."""
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def cpu_seconds(process):
    """Waits for it to end."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, process.args
    return usage.ru_utime + usage.ru_stime


def start_tasks(jvms, folder, number):
    """Real JVMs with a task's command line and a job.xml of a real one's size."""
    settings = {f"some.setting.{index}": "x" * 60 for index in range(1000)} | {"io.sort.mb": "10"}
    Path(folder, "job.xml").write_text(job_xml(settings))
    Path(folder, "syslog").touch()
    return [start_task(jvms, Path(folder), "-Xmn8m").do("churn 20") for _ in range(number)]


@click.group(chain=True, invoke_without_command=True)
@click.pass_context
def main(context):
    """With no command, runs them all."""
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", Path(__file__).parents[2] / "hmtop"], check=True
    )
    if not context.invoked_subcommand:
        for command in main.commands.values():
            context.invoke(command)


@main.command()
def record():
    """hmtop record on 20 JVMs for 30 s."""
    with Jvms() as jvms, tempfile.TemporaryDirectory() as folder:
        tasks = start_tasks(jvms, folder, 20)
        command = [HMTOP, "record", "-o", f"{folder}/trace.jsonl", "--duration", "30"]
        ours = subprocess.Popen(command, **QUIET)
        peers = [subprocess.Popen(jstat(task.pid, "1s", 30), **QUIET) for task in tasks]
        time.sleep(28)
        rss, peer_rss = peak_rss(ours.pid), sum(peak_rss(peer.pid) for peer in peers)
        cpu, peer_cpu = cpu_seconds(ours), sum(map(cpu_seconds, peers))
        samples = Path(folder, "trace.jsonl").read_text().count('"sample"')
    print(f"record, {samples} samples: CPU {cpu:.3f} s against {peer_cpu:.1f} s, 1/{peer_cpu / cpu:.0f}")
    print(f"record: RSS {rss / MIB:.0f} MiB against {peer_rss / MIB:.0f} MiB, 1/{peer_rss / rss:.0f}")


@main.command()
def ps():
    """hmtop ps on one JVM, the median of 15 alternating runs."""
    with Jvms() as jvms, tempfile.TemporaryDirectory() as folder:
        (task,) = start_tasks(jvms, folder, 1)
        commands = [HMTOP, "ps", "--pid", str(task.pid)], jstat(task.pid)
        runs = [
            [timed(subprocess.run, command, check=True, **QUIET) for command in commands] for _ in range(15)
        ]
    ours, peer = map(statistics.median, zip(*runs, strict=True))
    print(f"ps: {ours * 1000:.0f} ms against {peer * 1000:.0f} ms, {ours / peer:.2f}x")


def timed(function, *arguments, clock=time.perf_counter, **options):
    started = clock()
    function(*arguments, **options)
    return clock() - started


@main.command()
def scale():
    """One tick (poll, fold, snapshot) with ten times the tasks, and a frame with ten times the history."""

    def ticks(node, monitor):
        for _ in range(200):
            monitor.feed_all(node.poll())
            monitor.snapshot()

    def frames(script):
        for _ in range(50):
            key = script.view.key
            script.monitor.summary(key)
            script.monitor.series(key, script.monitor.first, script.t, 280)

    with Jvms() as jvms, tempfile.TemporaryDirectory() as folder:
        pids = tuple(task.pid for task in start_tasks(jvms, folder, 50))
        times = []
        for number in (5, 50):
            with Node(Watch(pids[:number])) as node:
                times.append(timed(ticks, node, Monitor(), clock=time.process_time))
    print(f"5 to 50 tasks: {times[0] * 5:.2f} to {times[1] * 5:.2f} ms a tick, {times[1] / times[0]:.1f}x")
    times = []
    for length in (3_600, 36_000):
        script = Script().mapping()
        for _ in range(length):
            script.young(110)
        times.append(timed(frames, script, clock=time.process_time))
    print(f"1 to 10 hours: {times[0] * 20:.1f} to {times[1] * 20:.1f} ms a frame, {times[1] / times[0]:.1f}x")


@main.command()
@click.option("--tasks", default=10_000)
def churn(tasks):
    """Real JVMs that come and go under the live screen's sampling and pruning."""
    me, monitor = psutil.Process(), Monitor()
    seen = 0
    with tempfile.TemporaryDirectory() as folder, Node(Watch()) as node:
        Path(folder, "job.xml").write_text(job_xml({"io.sort.mb": "10"}))
        for batch in range(1, tasks // 10 + 1):
            with Jvms() as jvms:
                for _ in range(10):
                    start_task(jvms, Path(folder), "-Xint", "-Xmx8m")
                monitor.feed_all(node.poll())
                seen += sum(task.state == "running" for task in monitor.snapshot().tasks)
            monitor.feed_all(node.poll())
            monitor.prune(time.time() - LINGER, MAX_ENDED)
            if batch * 10 in (tasks // 10, tasks // 2, tasks):
                rss = me.memory_info().rss / MIB
                print(
                    f"after {seen:,} tasks: RSS {rss:.1f} MiB, {threading.active_count()} threads,"
                    f" {me.num_fds()} files"
                )


@main.command()
def slowdown():
    """A JVM's time for fixed work with and without hmtop record, in 12 alternating pairs."""
    with Jvms() as jvms, tempfile.TemporaryDirectory() as folder:
        (task,) = start_tasks(jvms, folder, 1)
        task.do("churn 2000")
        work = ["churn 2000"] * 12
        alone, watched = [], []
        for _ in range(12):
            alone.append(timed(task.do, *work))
            with subprocess.Popen(
                [HMTOP, "record", "-o", "-"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as watcher:
                watcher.stdout.readline()
                watched.append(timed(task.do, *work))
                watcher.terminate()
    noise = statistics.stdev(alone) / statistics.mean(alone)
    print(
        f"watched: {statistics.median(watched) / statistics.median(alone):.3f}x the time, noise {noise:.1%}"
    )


if __name__ == "__main__":
    main()
