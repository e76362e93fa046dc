"""The cluster view on 200 nodes and 5,000 tasks: python -m tests.benchmarks.cluster

The series are generated: the real exporter renders copies of two recorded maps under 200 node names, and a
real Prometheus scrapes them every 15 s. One node is silenced, so that a refresh makes every query.
"""

import statistics
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
from prometheus_client import CollectorRegistry, generate_latest

from hmtop.feeds.cluster import ClusterFeed
from hmtop.metrics.exporter import Exporter
from hmtop.monitor.monitor import Monitor
from tests.commands import on_terminal
from tests.jvms import wait_for
from tests.prometheus import prometheus
from tests.recorded import START, copy_of, recorded

NODES, TASKS_A_NODE, JOBS = 200, 25, 5
AGE = 60
"""Seconds into the recording, when both maps run and one is flagged."""


def page_of_one_node():
    now, monitor = time.time(), Monitor()
    exporter = Exporter(monitor, "NODE", 120, lambda: now)
    for number in range(TASKS_A_NODE):
        pid = "/6395/" if number == 0 else "/6391/"
        events = [event for event in recorded() if pid in event.jvm and event.t <= START + AGE]
        exporter.feed(copy_of(events, number, now - START - AGE, "NODE", job=number % JOBS))
    registry = CollectorRegistry()
    registry.register(exporter)
    began = time.process_time()
    return generate_latest(registry), time.process_time() - began


def serve(page, silent):
    class Nodes(BaseHTTPRequestHandler):
        def do_GET(self):
            node = self.path.strip("/")
            self.send_response(503 if node in silent else 200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(page.replace(b"NODE", node.encode()))

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Nodes)
    server.socket.listen(NODES)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return [f"http://127.0.0.1:{server.server_port}/generated{number:03}" for number in range(NODES)]


def ask(url, query):
    return httpx.post(f"{url}/api/v1/query", data={"query": query}, timeout=120).json()["data"]["result"]


def queries_served(url):
    lines = httpx.get(f"{url}/metrics").text.splitlines()
    counted = 'prometheus_http_requests_total{code="200",handler="/api/v1/query'
    return sum(int(line.split()[-1]) for line in lines if line.startswith(counted))


def seconds(work):
    began = time.monotonic()
    work()
    return time.monotonic() - began


def refresh(feed):
    snapshot = feed.snapshot(None)
    assert len(snapshot.tasks) == NODES * TASKS_A_NODE, snapshot.notices
    assert sum(task.state == "stale" for task in snapshot.tasks) == TASKS_A_NODE
    task = snapshot.tasks[0]
    assert feed.series(task.key, task.first_seen, snapshot.t, 200, {}).times


def key_presses(url):
    """In the largest list, for long enough that refreshes fall between and during the keys."""
    with on_terminal("--prometheus", url, own_session=False) as terminal:
        terminal.expect(r"5,000 (tasks|JVMs)")
        terminal.press("\r")
        terminal.expect("committed")
        delays = []
        for _ in range(60):
            terminal.settle(quiet=0.15)
            terminal.press("\x1b[B")
            delays.append(seconds(lambda: terminal.expect("▸ m_0000")))
        terminal.quit()
    return delays


def spread(values, scale=1, unit="s"):
    return f"median {statistics.median(values) * scale:.3g} {unit}, worst {max(values) * scale:.3g} {unit}"


def main():
    page, rendering = page_of_one_node()
    series = sum(not line.startswith(b"#") for line in page.splitlines())
    print(f"one node: {series / TASKS_A_NODE:.1f} series a task, rendered in {rendering * 1000:.0f} ms")
    silent = set()
    with tempfile.TemporaryDirectory() as folder, prometheus(Path(folder), serve(page, silent), 15) as url:
        wait_for(lambda: time.sleep(1) or len(ask(url, "up == 1")) == NODES, 300)
        silent.add("generated199")
        wait_for(lambda: time.sleep(1) or ask(url, 'up{instance=~".*199"} == 0'), 300)
        with ClusterFeed(url) as feed:
            before = queries_served(url)
            refreshes = [seconds(lambda: refresh(feed)) for _ in range(7)]
            print(f"refresh: {spread(refreshes)}; {(queries_served(url) - before) / 7:g} queries")
        bare = [seconds(lambda: ask(url, '{__name__=~"hmtop_.+"}')) for _ in range(2)]
        print(f"peer, every series in one query and json.loads: {spread(bare)}")
        print(f"key press: {spread(key_presses(url), 1000, 'ms')}")


if __name__ == "__main__":
    main()
