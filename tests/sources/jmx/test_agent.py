"""What hmtop starts inside a task, and what it leaves there."""

import contextlib
import ipaddress
import os
import socket
import struct
import sys
from pathlib import Path

import psutil
import pytest

from hmtop.errors import HmtopError
from hmtop.jvm.packages import is_user_code
from hmtop.sources.attach import Attachment
from hmtop.sources.jmx.agent import NoAgent, agent_of
from hmtop.sources.jmx.bridge import LOOPBACK, TrustDomain
from hmtop.sources.jmx.connection import Connection, connect
from hmtop.sources.jmx.inspection import inspect_heap
from hmtop.sources.jmx.messages import Endpoint
from hmtop.text import MIB
from tests.jvms import wait_for
from tests.sources import attaching
from tests.sources.attaching import NOBODY, as_root, jvm_of, listening, litter
from tests.sources.staged import Watcher

OTHER_ADDRESS = "127.9.9.9"
"""Stands in for a machine's public address."""


def stub_from(port):
    """The registry's answer to lookup("jmxrmi"), in RMI's protocol for a single call."""
    call = struct.pack(">22xiq", 2, 4905912898345647071)
    request = b"JRMI\0\2\x4c\x50\xac\xed\0\5\x77\x22" + call + b"\x74\0\6jmxrmi"
    with socket.create_connection((LOOPBACK, port), 60) as registry:
        registry.sendall(request)
        return b"".join(iter(lambda: registry.recv(4096), b""))


@contextlib.contextmanager
def agent_in(pid):
    with Attachment(jvm_of(pid)) as target, agent_of(target) as endpoint:
        yield endpoint


def look_inside(bridges, pid):
    return inspect_heap(bridges, jvm_of(pid), "", force_gc=False, use_jmx=True)


def main_user_class(snapshot):
    return next(row.name for row in snapshot.classes if is_user_code(row.name))


@pytest.mark.parametrize("version", [8, 11, 25])
def test_the_agent_binds_and_advertises_loopback_only_and_goes_again(jvms, tmp_path, version):
    (tmp_path / "hosts").write_text(f"{OTHER_ADDRESS} {socket.gethostname()}\n127.0.0.1 localhost\n")
    puppet = jvms.start(f"-Djdk.net.hosts.file={tmp_path}/hosts", version=version)
    with agent_in(puppet.pid) as endpoint:
        (address,) = [each.laddr for each in psutil.Process(puppet.pid).net_connections()]
        assert ipaddress.ip_address(address.ip.removeprefix("::ffff:")) == ipaddress.ip_address(LOOPBACK)
        assert address.port == endpoint.port
        stub = stub_from(endpoint.port)
        assert b"\x09127.0.0.1" + struct.pack(">i", endpoint.port) in stub
        assert OTHER_ADDRESS.encode() not in stub
        assert [path.stat().st_mode & 0o777 for path in litter(puppet.pid)] == [0o600, 0o600]
    wait_for(lambda: not listening(puppet.pid))
    assert not litter(puppet.pid)


def test_nobody_gets_in_without_the_login(jvms, bridges):
    with agent_in(jvms.start().pid) as endpoint, bridges.using(TrustDomain(LOOPBACK, None), None) as bridge:
        for login in (None, ("guess", "guess")):
            with pytest.raises(HmtopError, match="refused the login"):
                Connection(bridge, "").ask("connect", 60, Endpoint(endpoint.port, login))


def test_two_watchers_share_one_agent_and_the_last_stops_it(jvms, bridges):
    pid = jvms.start().pid
    with contextlib.ExitStack() as first:
        first.enter_context(connect(bridges, jvm_of(pid)))
        with connect(bridges, jvm_of(pid)) as second:
            assert len(listening(pid)) == 1
            first.close()
            assert second.ask("read", 60).reading.pools
    wait_for(lambda: not listening(pid))
    with connect(bridges, jvm_of(pid)) as again:
        assert again.ask("read", 60).reading.pools


def test_the_agent_does_not_keep_a_finished_task_alive(jvms, bridges):
    puppet = jvms.start()
    with connect(bridges, jvm_of(puppet.pid)):
        assert puppet.process.communicate(timeout=60)[0] == ""
    assert puppet.process.returncode == 0
    assert not litter(puppet.pid)


@pytest.mark.parametrize(
    ("version", "flag", "cause"),
    [
        (None, f"-Djava.rmi.server.hostname={OTHER_ADDRESS}", "address of its own"),
        (21, "-XX:-EnableDynamicAgentLoading", "kept to loopback"),
    ],
)
def test_no_agent_is_started_that_would_advertise_more(jvms, bridges, version, flag, cause):
    pid = jvms.start(flag, version=version).do("hold 5").pid
    with pytest.raises(NoAgent, match=cause), agent_in(pid):
        pass
    assert not listening(pid) + litter(pid)
    snapshot = look_inside(bridges, pid)
    assert (main_user_class(snapshot), snapshot.direct) == ("Puppet$Hoard", None)


def test_an_administrators_agent_is_left_running(jvms, tmp_path):
    puppet = jvms.start(attaching.LOOPBACK_STUBS)
    address = attaching.start_agent(puppet, tmp_path)
    with pytest.raises(NoAgent, match="--jmx HOST:PORT"), agent_in(puppet.pid):
        pass
    assert [f"{LOOPBACK}:{each.port}" for each in listening(puppet.pid)] == [address]
    assert not litter(puppet.pid)


@as_root
def test_a_jvms_own_local_agent_is_used_and_no_other_started(jvms, bridges):
    pid = attaching.start_without_network(jvms, "-Dcom.sun.management.jmxremote").pid
    with connect(bridges, jvm_of(pid)) as connection:
        assert connection.ask("read", 60).reading.pools
        assert not litter(pid)


def test_a_runtime_without_an_agent_still_gives_a_histogram(jvms, bridges, tmp_path_factory):
    pid = jvms.start(home=attaching.bare_runtime(tmp_path_factory)).do("hold 5").pid
    assert main_user_class(look_inside(bridges, pid)) == "Puppet$Hoard"
    assert not listening(pid) + litter(pid)


@as_root
@pytest.mark.parametrize("version", [8, None])
def test_root_attaches_to_another_users_jvm_through_a_child_of_that_user(jvms, bridges, version):
    pid = attaching.start_as_nobody(jvms, version).do("hold 5", "direct 2").pid
    with Watcher(pid) as watcher:
        assert watcher.until(lambda task: task.old_used is not None).source == "perf"
    with connect(bridges, jvm_of(pid)):
        assert (NOBODY,) * 3 in [tuple(child.uids()) for child in attaching.jmx_children()]
        assert {path.stat().st_uid for path in litter(pid)} == {NOBODY}
        snapshot = look_inside(bridges, pid)
    assert main_user_class(snapshot) == "Puppet$Hoard"
    assert snapshot.direct >= 2 * MIB
    assert not litter(pid)


@as_root
def test_root_attaches_to_a_jvm_in_a_container(jvms, bridges):
    puppet, pid = attaching.start_in_container(jvms)
    puppet.do("hold 5", "direct 2")
    assert look_inside(bridges, pid).direct >= 2 * MIB
    assert not litter(1, f"/proc/{pid}/root/tmp")


@as_root
def test_root_runs_nothing_from_a_path_that_the_task_chose(jvms, tmp_path, tmp_path_factory, monkeypatch):
    home = attaching.bare_runtime(tmp_path_factory)
    theirs = {"JAVA_HOME": str(home), "PATH": f"{home}/bin", "HADOOP_HOME": str(tmp_path)}
    pid = jvms.start(home=home, env=theirs, cwd=tmp_path).pid
    commands = []
    audit = [lambda event, args: event == "subprocess.Popen" and commands.append(repr(args))]
    sys.addaudithook(lambda *event: audit and audit[0](*event))  # a hook can never be removed
    jvms.callback(audit.clear)
    for source, ready in ("jstat", lambda task: task.source == "jstat"), ("jmx", lambda task: task.problems):
        with Watcher(pid, source=source) as watcher:
            watcher.until(ready)
    assert any("jstat" in command for command in commands)
    assert any("jmx.worker" in command for command in commands)
    assert not [command for command in commands if str(home) in command or str(tmp_path) in command]


@as_root
@pytest.mark.parametrize("kind", ["link", "pipe"])
def test_a_planted_login_file_is_neither_read_nor_written_nor_waited_for(jvms, tmp_path, kind):
    pid = attaching.start_as_nobody(jvms).pid
    with agent_in(pid):
        planted = next(path for path in litter(pid) if path.suffix == ".access")
    private = Path(tmp_path, "private")
    private.write_text("root's own")
    planted.symlink_to(private) if kind == "link" else os.mkfifo(planted)
    os.lchown(planted, NOBODY, NOBODY)
    jvms.callback(lambda: [path.unlink() for path in litter(pid)])
    with pytest.raises(HmtopError, match="cannot be kept in its /tmp"), agent_in(pid):
        pass
    assert private.read_text() == "root's own"
