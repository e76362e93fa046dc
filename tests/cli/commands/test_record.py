import contextlib
import resource
import signal
import sys

import pytest

from hmtop.errors import HmtopError
from hmtop.events.jvm import Exit, Jvm, Sample
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.trace.reader import read_events
from tests.commands import on_terminal, running
from tests.jvms import Jvms, java_home, puppet_classes, wait_for


@pytest.fixture(scope="module")
def puppet(java):
    with Jvms() as jvms:
        yield jvms.start("-XX:+UseSerialGC").do("hold 20", "gc")


@pytest.fixture
def record(puppet):
    def start(*args, **popen):
        return running("record", "--pid", puppet.pid, "--interval", 0.02, "--yarn", "off", *args, **popen)

    return start


def samples(path):
    with contextlib.suppress(HmtopError):
        return [event for event in read_events(path) if isinstance(event, Sample)]
    return []


def file_size_limit(nbytes):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (nbytes, nbytes))


def test_records_for_a_duration_and_then_will_not_overwrite(record, tmp_path):
    path = tmp_path / "t.jsonl"
    with record("-o", path, "--duration", 0.3) as process:
        assert "Recorded 1 JVM" in process.communicate()[1]
    assert process.returncode == 0
    assert samples(path)[-1].old_used > 20 << 20
    before = path.read_bytes()
    with record("-o", path, "--duration", 0.3) as process:
        assert "already exists" in process.communicate()[1]
    assert (process.returncode, path.read_bytes()) == (2, before)


@pytest.mark.parametrize(("name", "code"), [("SIGKILL", -9), ("SIGTERM", 0), ("SIGHUP", 0), ("SIGINT", 0)])
def test_a_signal_loses_nothing(record, tmp_path, name, code):
    path = tmp_path / "t.jsonl.gz"
    with record("-o", path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        seen = wait_for(lambda: samples(path)[3:])
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    warnings = []
    assert load([path], Assumptions(), warn=warnings.append).summaries()[0].samples >= len(seen) + 3
    assert warnings == []


@pytest.mark.parametrize("name", ["t.jsonl", "t.jsonl.gz"])
def test_a_full_disk_is_explained_and_the_trace_opens(record, tmp_path, name):
    with record("-o", tmp_path / name, preexec_fn=file_size_limit(2000)) as process:
        assert "still opens" in process.communicate()[1]
    assert process.returncode == 2
    assert samples(tmp_path / name)


def test_a_closed_pipe_ends_it_quietly(record):
    with record("-o", "-") as process:
        assert "hmtop-trace" in process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, "")


def test_rotated_files_open_alone_and_together(record, puppet, tmp_path):
    with record("-o", tmp_path, "--rotate-age", 0.1) as process:
        wait_for(lambda: len(list(tmp_path.iterdir())) > 3)
        process.terminate()
        assert process.wait() == 0
    files = sorted(tmp_path.iterdir())
    (alone,) = load([files[2]], Assumptions()).summaries()
    (together,) = load([tmp_path], Assumptions()).summaries()
    assert alone.view.pid == together.view.pid == puppet.pid
    assert (
        together.samples == len({sample.uptime for path in files for sample in samples(path)}) > alone.samples
    )


def test_follows_the_jvms_of_a_command_and_passes_on_its_exit_code(record, tmp_path):
    path = tmp_path / "t.jsonl"
    script = f"{java_home()}/bin/java -Xmx32m -cp {puppet_classes()} Puppet; exit 7"
    with record("-o", path, "--", "sh", "-c", script, stdin=-1) as process:
        wait_for(lambda: len({sample.jvm for sample in samples(path)}) == 2)
        assert process.communicate()[0] == "ok\n"
    assert process.returncode == 7
    events = list(read_events(path))
    (ended,) = [event.jvm for event in events if isinstance(event, Exit)]
    assert [event.main_class for event in events if isinstance(event, Jvm) and event.jvm == ended][
        -1
    ] == "Puppet"


def test_a_command_gets_our_signal_and_keeps_off_a_streamed_trace(record):
    with record("-o", "-", "--", "sh", "-c", "echo started; exec sleep 600") as process:
        assert process.stderr.readline() == "started\n"
        assert any("sample" in line for line in process.stdout)
        process.terminate()
        assert "started" not in process.communicate()[0]
    assert process.returncode == 143


def test_a_command_outlives_a_failed_recording(record, tmp_path):
    command = ["sh", "-c", "read line; echo finished"]
    with record("-o", tmp_path / "t", "--", *command, stdin=-1, preexec_fn=file_size_limit(2000)) as process:
        assert "the command runs on" in process.stderr.readline()
        assert process.communicate("\n")[0] == "finished\n"
    assert process.returncode == 0


@pytest.mark.parametrize("name", ["/dev/full", "missing/t.jsonl", "old.jsonl"])
def test_a_command_runs_though_no_trace_can_be_started(record, tmp_path, name):
    (tmp_path / "old.jsonl").write_text("last night's")
    with record("-o", tmp_path / name, "--", "sh", "-c", "echo ran; exit 7") as process:
        output, errors = process.communicate()
    assert (process.returncode, output, "not recording" in errors) == (7, "ran\n", True)
    assert (tmp_path / "old.jsonl").read_text() == "last night's"


def test_ctrl_c_reaches_a_command_once(tmp_path):
    script = (
        "import signal; signal.pthread_sigmask(0, [2]); print('ready');"
        "signal.sigwait([2]); raise SystemExit(6 if signal.sigtimedwait([2], 0.3) else 5)"
    )
    with on_terminal(
        "record", "-o", tmp_path / "t", "--yarn", "off", sys.executable, "-c", script
    ) as terminal:
        terminal.expect("ready")
        terminal.press("\x03")
        assert terminal.process.wait() == 5


def test_a_mistyped_command_leaves_no_trace_behind(record, tmp_path):
    with record("-o", tmp_path / "t", "--", "hadopo") as process:
        assert "hadopo: no such command" in process.communicate()[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (2, [])
