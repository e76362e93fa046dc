"""Small real JVMs that do as they are told. adapters/testjvm/Puppet.java lists the commands."""

import contextlib
import functools
import hashlib
import os
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from hmtop import paths

GUARDED = "HMTOP_QUICK_TEST"
"""In the environment while a quick test runs. See tests/tiers.py."""
NOT_QUICK = "Use the fixture `java`, or mark the test with @pytest.mark.jvm"


def wait_for(condition, timeout=60):
    """The first true result of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def command_of(process):
    """Its words, or none if it has ended since it was listed."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def has_ended(process):
    """Whether or not it has been reaped, which may happen as we look."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def java_home(version=None):
    """The JDK on PATH, or the given release from the cache that `make jdks` fills."""
    assert GUARDED not in os.environ, f"A quick test asked for a JDK. {NOT_QUICK}"
    if version is None:
        return Path(shutil.which("javac")).resolve().parents[1]
    java = paths.cache() / "jdk" / str(version) / "bin" / "java"
    if not java.exists():
        pytest.skip(f"JDK {version} is not installed: run `make jdks`")
    return java.resolve().parents[1]


@functools.cache
def puppet_classes():
    sources = sorted(paths.adapter("testjvm").glob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    classes = paths.cache() / "testjvm" / digest[:12]
    if not (classes / "Puppet.class").exists():
        javac = java_home() / "bin" / "javac"
        subprocess.run([javac, "--release", "8", "-Xlint:-options", "-d", classes, *sources], check=True)
    return classes


class Puppet:
    def __init__(self, process):
        self.process = process
        self.pid = process.pid

    def do(self, *commands):
        for command in commands:
            self.process.stdin.write(command + "\n")
            self.process.stdin.flush()
            self.await_answer()
        return self

    def await_answer(self):
        assert "ok\n" in iter(self.process.stdout.readline, ""), "the JVM died"

    def stop(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()


class Jvms(contextlib.ExitStack):
    """Starts puppets, and stops them on leaving."""

    def start(self, *flags, version=None, main="Puppet", args=(), prefix=(), env=None, home=None, **popen):
        """`home` is a runtime to use instead of a release."""
        java = (home or java_home(version)) / "bin" / "java"
        process = subprocess.Popen(
            [*prefix, java, "-Xmx256m", "-cp", puppet_classes(), *flags, main, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **(env or {})},
            **popen,
        )
        puppet = Puppet(process)
        self.callback(puppet.stop)
        puppet.await_answer()
        return puppet
