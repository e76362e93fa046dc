"""Loopback stand-ins for faults, and for the replies of releases that the real cluster does not run."""

import contextlib
import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from hmtop.cli.flags.services import named_cluster
from hmtop.engines.mapreduce.live.rest import JobPages
from hmtop.engines.mapreduce.live.rest_job import parse_job_id, read_job

JOB = "job_1700000000000_0042"
MASTER = f"/proxy/application_1700000000000_0042/ws/v1/mapreduce/jobs/{JOB}"
HISTORY = f"/ws/v1/history/mapreduce/jobs/{JOB}"
INFO = {"/ws/v1/cluster/info": {"clusterInfo": {"id": 1}}}


def moved(url, status=302):
    return status, {"Location": url}, b""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = self.server.pages.get(urlsplit(self.path).path, (404, {}, b""))
        reply = reply(self) if callable(reply) else reply
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, json.dumps(reply).encode())
        with contextlib.suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def do_HEAD(self):
        self.send_response(200 if self.server.head else 403)
        for name, value in self.server.head.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Servers(contextlib.ExitStack):
    def start(self, pages, tls=None):
        """A page is JSON, or (status, headers, body), or a function of the request that gives either."""
        server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.pages, server.requests, server.head = dict(pages), [], {}
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.callback(server.shutdown)
        return server


def fetch_job(job_id, options):
    job_id = parse_job_id(job_id)
    with closing(named_cluster(options)) as yarn:
        return read_job(JobPages(yarn), job_id)
