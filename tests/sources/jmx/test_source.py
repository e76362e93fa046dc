"""JMX as a node's source, and its faults."""

import json
import subprocess

import msgspec
import pytest

from hmtop.events.jvm import Collection, Sample
from hmtop.sources.jmx import link
from hmtop.text import MIB
from tests.commands import HMTOP, running
from tests.jvms import has_ended, java_home, wait_for
from tests.sources.attaching import (
    LOOPBACK_STUBS,
    PASSWORD,
    USER,
    as_root,
    free_port,
    jmx_children,
    listening,
    litter,
    start_agent,
    start_without_network,
    stopped,
)
from tests.sources.staged import ATTEMPT, Watcher, start_task


def await_readings(watcher, pid, number=1):
    """Until that many more have come through JMX."""
    start = len(watcher.events)

    def enough(task):
        samples = [event for event in watcher.events[start:] if isinstance(event, Sample)]
        return task.pid == pid and sum((s.jvm, s.source) == (task.jvm, "jmx") for s in samples) >= number

    return watcher.until(enough)


def notice(watcher):
    return wait_for(lambda: (watcher.tasks(), watcher.monitor.snapshot().notices)[1])[0]


def test_a_jvm_without_counters_is_read_with_exact_collections_until_it_exits(jvms):
    puppet = jvms.start("-XX:-UsePerfData", "-XX:+UseSerialGC")
    with Watcher(puppet.pid, source="jmx") as watcher:
        await_readings(watcher, puppet.pid)
        puppet.do("hold 40", "gc")
        task = watcher.until(lambda task: (task.live_low or 0) > 25 * MIB)
        assert task.problems == ()
        puppet.stop()
        assert watcher.until(lambda task: task.state == "ended").problems == ()
    full = [event for event in watcher.events if isinstance(event, Collection) and event.kind == "full"]
    assert 40 * MIB < full[-1].after < 50 * MIB
    assert not litter(puppet.pid)


def test_a_hung_jvm_times_out_without_holding_up_the_others(jvms, monkeypatch):
    hung, other = jvms.start().pid, jvms.start().pid
    with Watcher(hung, other, source="jmx") as watcher:
        await_readings(watcher, hung)
        with stopped(hung):
            await_readings(watcher, other, 5)  # well within the patience that the first still has
            assert not any(task.problems for task in watcher.tasks())
        monkeypatch.setattr(link, "READ_TIMEOUT", 0.5)
        await_readings(watcher, hung, 3)
        with stopped(hung):
            task = watcher.until(lambda task: task.pid == hung and task.problems and task.source == "perf")
            assert "did not answer JMX" in task.problems[0].reason
            monkeypatch.setattr(link, "READ_TIMEOUT", 60.0)
            await_readings(watcher, other, 3)
        assert await_readings(watcher, hung, 2).problems == ()


def test_when_the_child_dies_the_counters_stand_in_until_another_has_started(jvms):
    pid, others = jvms.start().pid, jmx_children()
    with Watcher(pid, source="jmx") as watcher:
        await_readings(watcher, pid)
        (child,) = jmx_children() - others
        child.kill()
        task = watcher.until(lambda task: task.problems and task.source == "perf")
        assert "JMX process died" in task.problems[0].reason
        assert await_readings(watcher, pid, 2).problems == ()
        assert len(jmx_children() - others) == 1
    assert jmx_children() == others
    wait_for(lambda: not listening(pid))
    assert not litter(pid)


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_however_hmtop_ends_its_child_does_and_the_agent_is_stopped_by_it_or_the_next(jvms, ending):
    pid = jvms.start().pid
    with running("record", "--pid", pid, "--source", "jmx", "--interval", 0.1, "-o", "-") as hmtop:
        assert any('"jmx"' in line and '"sample"' in line for line in hmtop.stdout)
        (child,) = jmx_children(hmtop.pid)
        getattr(hmtop, ending)()
        hmtop.communicate()
    wait_for(lambda: has_ended(child))
    if ending == "kill":
        with Watcher(pid, source="jmx") as watcher:
            await_readings(watcher, pid)
    wait_for(lambda: not listening(pid))
    assert not litter(pid)


def test_a_remote_task_is_named_read_and_seen_to_end(jvms, tmp_path):
    # As behind a tunnel: the address in its stubs is not the one that it can be reached at.
    puppet = start_task(jvms, tmp_path, "-Djava.rmi.server.hostname=127.9.9.9", "-Dsecret=hunter2")
    address = start_agent(puppet.do("thread SpillThread", "array 30", "gc"), tmp_path)
    with Watcher(jmx=(address,), jmx_credentials=str(tmp_path / "password")) as watcher:
        task = watcher.until(lambda task: task.phase == "map_spill" and task.old_used)
        assert (task.attempt, task.pid, task.source, task.collector) == (ATTEMPT, puppet.pid, "jmx", "serial")
        assert (task.old_used > 30 * MIB, task.rss) == (True, None)
        assert watcher.jmx.inspect(watcher.find(task.jvm), True, False).total > 30 * MIB
        puppet.stop()
        watcher.until(lambda task: task.state == "ended")
    events = msgspec.json.encode(watcher.events).decode()
    assert "hunter2" not in events
    assert PASSWORD not in events


def test_a_remote_agent_may_come_later_and_the_login_from_the_environment(jvms, tmp_path, monkeypatch):
    monkeypatch.setenv("HMTOP_JMX_USER", USER)
    monkeypatch.setenv("HMTOP_JMX_PASSWORD", PASSWORD)
    monkeypatch.setattr(link, "LAST_RETRY", 0.5)
    puppet, port = jvms.start(LOOPBACK_STUBS, version=8), free_port()
    with Watcher(jmx=(f"127.0.0.1:{port}",)) as watcher:
        assert "nothing listens" in notice(watcher)
        start_agent(puppet, tmp_path, port, access="readonly")
        assert await_readings(watcher, puppet.pid).name == "Puppet"
        assert watcher.monitor.snapshot().notices == ()


@as_root
def test_an_agent_with_tls_is_trusted_through_java_tool_options(jvms, tmp_path, monkeypatch):
    store = tmp_path / "store.p12"
    key = ["-genkeypair", "-keyalg", "EC", "-dname", "CN=test", "-ext", "san=ip:127.0.0.1"]
    keytool = [java_home() / "bin/keytool", *key, "-keystore", store, "-storepass", PASSWORD]
    subprocess.run(keytool, check=True, capture_output=True)
    flags = {
        kind: [f"-Djavax.net.ssl.{kind}={store}", f"-Djavax.net.ssl.{kind}Password={PASSWORD}"]
        for kind in ("keyStore", "trustStore")
    }
    puppet = start_without_network(jvms, *flags["keyStore"])
    remote = ["--jmx", start_agent(puppet, tmp_path, tls=True), "--jmx-credentials", tmp_path / "password"]
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", " ".join(flags["trustStore"]))
    beside_it = ["nsenter", "--net", "--target", str(puppet.pid), *HMTOP]
    found = json.loads(subprocess.check_output([*beside_it, "heap", *remote, "--json"]))
    assert (found["pid"], found["total"] > MIB) == (puppet.pid, True)
