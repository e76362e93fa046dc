"""python -m tests.benchmarks.screen [JVMS [SECONDS]]: what the live screen costs, sampling included.

It runs `hmtop` in a 140x40 pseudo-terminal on real JVMs that are staged as tasks and make garbage. The peer
is the least that a Textual app can do: one label, rewritten each second and on each key.
"""

import compileall
import contextlib
import fcntl
import os
import pty
import re
import select
import statistics
import struct
import sys
import tempfile
import termios
import threading
import time
from pathlib import Path

import psutil

import hmtop
from hmtop.text import table
from tests.benchmarks.cost import peak_rss
from tests.jvms import Jvms
from tests.sources.staged import job_xml, start_task

COLUMNS, LINES = 140, 40
DOWN, UP = b"\x1b[B", b"\x1b[A"
STEADY_LIST = b"/benchmark\rss\x1b[H"
"""Our tasks alone, by name, from the top: so that no row moves while keys are timed."""
TABS = {b"2": b"snapshot", b"3": b"what if", b"4": b"go there", b"1": b"committed"}
STARTS, PRESSES, TOURS = 3, 40, 10
PEER = """
from textual.app import App
from textual.widgets import Label
class Peer(App):
    place, ticks = 1, 0
    def compose(self): yield Label("committed")
    def on_mount(self): self.set_interval(1, self.draw)
    def on_key(self, event):
        self.place = 2 if event.key == "down" else 1
        self.draw()
    def draw(self):
        self.ticks += 1
        self.query_one(Label).update(f"committed {self.ticks} {self.place}/2")
Peer().run()
"""


class Program(contextlib.ExitStack):
    def __init__(self, arguments):
        super().__init__()
        self._terminal, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), far_end)
        self.started = time.monotonic()
        self.process = psutil.Popen([sys.executable, *arguments], env=environment, **streams)
        os.close(far_end)
        self.callback(self.process.wait)
        self.callback(os.close, self._terminal)
        self.callback(self.process.kill)

    def read(self, seconds, until=None):
        """The moment at which the pattern was written, if one is given."""
        seen, deadline = b"", time.monotonic() + seconds
        while select.select([self._terminal], [], [], max(0, deadline - time.monotonic()))[0]:
            seen = seen[-100:] + os.read(self._terminal, 1 << 16)
            if until and re.search(until, seen):
                return time.monotonic()
        assert until is None, f"{until} never came"
        return None

    def answer(self, key, pattern):
        pressed = time.monotonic()
        os.write(self._terminal, key)
        return self.read(10, pattern) - pressed

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:4])


def measure(arguments, seconds, tabs):
    starts = []
    for _ in range(STARTS):
        with Program(arguments) as program:
            starts.append(program.read(30, b"committed") - program.started)
    with Program(arguments) as program:
        program.read(30, b"committed")
        program.read(1)
        before = program.cpu_seconds()
        program.read(seconds)
        share = (program.cpu_seconds() - before) / seconds
        answers = press_keys(program)
        openings = []
        for key, pattern in [*tabs.items()] * TOURS:
            openings.append(program.answer(key, pattern))
            program.read(0.13)  # or the next key would wait for the rest of this one's work
        rss = peak_rss(program.process.pid)
    return {
        "first chart, median (s)": statistics.median(starts),
        "CPU (% of a core)": 100 * share,
        "peak RSS (MB)": rss / 1e6,
        "key, median (ms)": 1000 * statistics.median(answers),
        "key, slowest (ms)": 1000 * max(answers),
        "first opening of a tab, slowest (ms)": 1000 * max(openings[: len(tabs)]),
        "tab switch, median (ms)": 1000 * statistics.median(openings),
        "tab switch, slowest (ms)": 1000 * max(openings),
    }


def press_keys(program):
    """Moves the selection, at moments that fall all over the sampling cycle."""
    program.answer(STEADY_LIST, rb" 1/\d")
    program.read(1)
    answers = []
    for press in range(PRESSES):
        key, place = (UP, 1) if press % 2 else (DOWN, 2)
        answers.append(program.answer(key, rb" %d/\d" % place))
        program.read(0.13)
    return answers


def churn(puppets, stop):
    while not stop.wait(1):
        for puppet in puppets:
            puppet.do("churn 2")


def main(count=50, seconds=30):
    compileall.compile_dir(Path(hmtop.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder, Jvms() as jvms:
        Path(folder, "job.xml").write_text(job_xml({"mapreduce.job.name": "benchmark"}))
        Path(folder, "syslog").touch()
        puppets = [start_task(jvms, folder, "-Xmn16m", "-XX:TieredStopAtLevel=1") for _ in range(count)]
        stop = threading.Event()
        thread = threading.Thread(target=churn, args=(puppets, stop))
        thread.start()
        jvms.callback(thread.join)
        jvms.callback(stop.set)
        ours, peer = measure(["-m", "hmtop"], seconds, TABS), measure(["-c", PEER], seconds, {DOWN: b" 2/2"})
    rows = [
        [name, f"{ours[name]:.2f}", f"{peer[name]:.2f}", f"{ours[name] / max(peer[name], 0.01):.1f}"]
        for name in ours
    ]
    header = [f"{count} JVMs, {COLUMNS}x{LINES}", "hmtop", "bare Textual", "ratio"]
    print(table(header, rows, right=header[1:]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
