"""Targets to attach to: other users' JVMs, containers, cut-down runtimes and agents with a login."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from hmtop.events.base import jvm_key
from hmtop.events.jvm import Jvm
from hmtop.sources.attach import Attachment
from hmtop.system.procfs import start_time
from tests.jvms import command_of, java_home, puppet_classes, wait_for

NOBODY = 65534
USER, PASSWORD = "watcher", "correct-horse"
LOOPBACK_STUBS = "-Djava.rmi.server.hostname=127.0.0.1"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="they act as other users: run them as root")


def jvm_of(pid):
    """What discovery would announce, had it taken this process for a JVM."""
    host, started = socket.gethostname(), start_time(pid)
    return Jvm(started, jvm_key(host, pid, started), host, pid, started)


def listening(pid):
    return [each.laddr for each in psutil.Process(pid).net_connections() if each.status == "LISTEN"]


def jmx_children(pid=None):
    return {
        child for child in psutil.Process(pid).children() if "hmtop.sources.jmx.worker" in command_of(child)
    }


def litter(pid, tmp="/tmp"):
    """The files that hmtop has put in a JVM's /tmp."""
    return [path for name in (f".hmtop{pid}-*", f".attach_pid{pid}") for path in Path(tmp).glob(name)]


@contextlib.contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_for(
            lambda: all(psutil.Process(t.id).status() == "stopped" for t in psutil.Process(pid).threads())
        )
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@contextlib.contextmanager
def paused_at_start(folder, version=None):
    """A JVM that has not got as far as its signal handlers, and the file whose removal lets it go on."""
    pause = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup"]
    java = [java_home(version) / "bin/java", *pause, "-cp", puppet_classes(), "Puppet"]
    with subprocess.Popen(java, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder) as process:
        pause_file = wait_for(lambda: next(folder.glob("vm.paused.*"), None))
        try:
            yield process, pause_file
        finally:
            pause_file.unlink(missing_ok=True)


@contextlib.contextmanager
def acting_as(uid):
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


def start_as_nobody(jvms, version=None):
    """From copies, since that user may not be able to enter our home."""
    folder = Path(jvms.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o755)
    classes, home = shutil.copytree(puppet_classes(), folder / "classes"), java_home(version)
    if not all(parent.stat().st_mode & 0o001 for parent in home.parents):
        runtime = home / "jre" if (home / "jre").exists() else home
        home = shutil.copytree(runtime, folder / "runtime", ignore=shutil.ignore_patterns("jmods", "*.zip"))
    return jvms.start("-cp", classes, home=home, user=NOBODY, group=NOBODY, extra_groups=[], cwd=folder)


def unshared(script, *namespaces):
    """A prefix that runs the script, and then a command, with no network and these other namespaces."""
    unshare = ["unshare", "--net", *namespaces]
    if not shutil.which("ip"):
        pytest.skip("ip is not installed: apt install iproute2")
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("namespaces are not allowed: run them as root, with CAP_SYS_ADMIN")
    return [*unshare, "sh", "-c", f'ip link set lo up && {script} && exec "$@"', "sh"]


def start_without_network(jvms, *flags):
    """For those of the JDK's agents that bind every address: here loopback is the only one."""
    return jvms.start(LOOPBACK_STUBS, *flags, prefix=unshared("true"))


def start_in_container(jvms):
    """With its own PIDs, /tmp and network. Gives the puppet and the JVM's PID as we see it."""
    script = "mount -t tmpfs none /tmp && cp -r . /tmp/classes"  # the mount may hide the cache
    prefix = unshared(script, "--pid", "--fork", "--mount-proc", "--kill-child")
    puppet = jvms.start("-cp", "/tmp/classes", prefix=prefix, cwd=puppet_classes())
    (inner,) = psutil.Process(puppet.pid).children()
    return puppet, inner.pid


def bare_runtime(tmp_path_factory):
    """A JRE of java.base alone: no jstat, no attach tools and no JMX agent."""
    home = tmp_path_factory.getbasetemp() / "bare-runtime"
    command = [java_home() / "bin/jlink", "--add-modules", "java.base", "--output", home]
    if not home.exists() and subprocess.run(command).returncode:
        pytest.skip("this JDK's jlink cannot make a runtime: put a JDK with its jmods on PATH")
    return home


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def start_agent(puppet, folder, port=None, access="readwrite", tls=False):
    """An administrator's agent, with its login in `folder / "password"`. Gives its address.

    Started by command, since the flags would also start the JDK's local agent, which binds every address.
    """
    port = port or free_port()
    settings = {"host": "127.0.0.1", "port": port, "rmi.port": 0 if tls else port, "ssl": str(tls).lower()}
    for name, text in ("password", f"{USER} {PASSWORD}\n"), ("access", f"{USER} {access}\n"):
        (folder / name).write_text(text)
        (folder / name).chmod(0o600)
        settings[f"{name}.file"] = folder / name
    options = " ".join(f"jmxremote.{key}={value}" for key, value in settings.items())
    with Attachment(jvm_of(puppet.pid)) as target:
        target.run("jcmd", f"ManagementAgent.start {options}", timeout=60)
    return f"127.0.0.1:{port}"
