"""A real Spark history server and a real S3 server, both on loopback."""

import contextlib
import os
import socket
import subprocess
import sys

import httpx

from hmtop.demo.build import find_jdk
from hmtop.demo.spark.install import install
from tests.jvms import wait_for


@contextlib.contextmanager
def _serving(command, page, env=None):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
    url, words = f"http://127.0.0.1:{port}", [str(word).replace("PORT", str(port)) for word in command]

    def answers():
        assert process.poll() is None, f"{words[0]} ended"
        with contextlib.suppress(httpx.HTTPError):
            return page(url)

    with subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(answers, timeout=120)
            yield url
        finally:
            process.kill()


def history_server(folder, applications, options=("-XX:TieredStopAtLevel=1", "-Xmx512m")):
    """It is ready when it lists so many."""
    jdk = find_jdk()
    command = [jdk.home / "bin" / "java", "-XX:-UsePerfData", *options]
    command += [f"-Dspark.history.fs.logDirectory=file://{folder}", "-Dspark.history.ui.port=PORT"]
    command += ["-cp", f"{install(jdk)}/jars/*", "org.apache.spark.deploy.history.HistoryServer"]
    env = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    return _serving(
        command, lambda url: httpx.get(f"{url}/api/v1/applications").text.count('"id"') >= applications, env
    )


def s3_server():
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "PORT"]
    return _serving(command, lambda url: httpx.get(f"{url}/moto-api/").status_code)


def s3_environment(url):
    """With these the SDK asks no other address."""
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
    return keys | {"AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true"}
