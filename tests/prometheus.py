"""A real Prometheus on loopback."""

import contextlib
import json
import shutil
import socket
import subprocess

import httpx
import pytest

from tests.commands import running
from tests.jvms import wait_for


def require(tool):
    return shutil.which(tool) or pytest.skip(f"{tool} is not installed: apt install prometheus")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def prometheus(folder, targets, interval):
    """Scrapes the URLs in `targets` every `interval` seconds. Yields its own URL."""
    groups = [
        {"targets": [url.netloc.decode()], "labels": {"__metrics_path__": url.path, "instance": str(url)}}
        for url in map(httpx.URL, targets)
    ]
    scraping = {"job_name": "hmtop", "scrape_interval": f"{interval * 1000:.0f}ms", "static_configs": groups}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scraping]}))
    address = f"127.0.0.1:{free_port()}"
    command = [require("prometheus"), f"--web.listen-address={address}", "--config.file=prometheus.yml"]
    with (
        (folder / "prometheus.log").open("w") as log,
        subprocess.Popen([*command, "--storage.tsdb.path=data"], cwd=folder, stderr=log) as process,
    ):

        def ready():
            assert process.poll() is None, (folder / "prometheus.log").read_text()
            with contextlib.suppress(httpx.HTTPError):
                return httpx.get(f"http://{address}/-/ready").is_success

        try:
            wait_for(ready)
            yield f"http://{address}"
        finally:
            process.kill()


@contextlib.contextmanager
def exporter(*args, **popen):
    """Yields the process, and the URL of its metrics."""
    with running("export", "--listen", "0", "--yarn", "off", *args, **popen) as process:
        announcement = process.stderr.readline()
        assert announcement.startswith("Serving "), announcement + process.stderr.read()
        yield process, announcement.split()[1]


def lint(metrics):
    """What `promtool check metrics` objects to."""
    result = subprocess.run(
        [require("promtool"), "check", "metrics"], input=metrics, capture_output=True, text=True
    )
    return result.returncode and result.stdout + result.stderr
