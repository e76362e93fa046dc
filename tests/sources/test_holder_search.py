import signal
from pathlib import Path

import pytest

from hmtop.errors import HmtopError
from hmtop.model.culprit import culprit
from hmtop.sources.attach import Attachment
from hmtop.sources.holder_search import find_holders
from tests.analyzer.dumps import jvm_of
from tests.commands import running
from tests.jvms import wait_for

QUICK = "-XX:TieredStopAtLevel=1"


def leaking(jvms, folder, *flags, version=None):
    return jvms.start(
        QUICK, f"-Djava.io.tmpdir={folder}", *flags, version=version, main="Shapes", args=["leak=100"]
    )


def jcmd(pid, command):
    with Attachment(jvm_of(pid)) as target:
        return target.run("jcmd", command, timeout=200)


def heed_ctrl_c():
    """A test run that was started in the background ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def files_left(jvm):
    return list(Path("/tmp").glob(f"hmtop-{jvm.pid}-*"))


@pytest.mark.parametrize(("version", "collector"), [(8, "Parallel"), (25, "G1")])
def test_names_the_field_and_the_line_and_leaves_nothing(jvms, tmp_path, version, collector):
    jvm = leaking(jvms, tmp_path, "-Xmn8m", f"-XX:+Use{collector}GC", version=version)
    try:
        survey = find_holders(jvm_of(jvm.pid), 6 if version == 8 else 2)  # 8 samples less often
        assert "No available recordings" in jcmd(jvm.pid, "JFR.check")
        assert (list(tmp_path.iterdir()), files_left(jvm)) == ([], [])
        # The recorder still works for the task's owner.
        assert "Started" in jcmd(jvm.pid, "JFR.start name=later")
        assert "Dumped" in jcmd(jvm.pid, f"JFR.dump name=later filename={tmp_path}/later.jfr")
    finally:
        jvm.process.kill()
    first = survey.holders[0]
    assert (first.field, first.type, first.retained) == ("Shapes.kept", "java.util.ArrayList", None)
    assert first.allocated_at.startswith("Shapes.keep(Shapes.java:")
    assert first.share > 0.8
    assert survey.pause > 0


def test_ctrl_c_stops_its_own_recording_and_no_other(jvms, tmp_path):
    jvm = jvms.start(QUICK, f"-Djava.io.tmpdir={tmp_path}")
    jcmd(jvm.pid, "JFR.start name=theirs")
    with running("heap", jvm.pid, "--holders", "--seconds", 200, preexec_fn=heed_ctrl_c) as hmtop:
        wait_for(lambda: "hmtop-" in jcmd(jvm.pid, "JFR.check"), 200)
        hmtop.send_signal(signal.SIGINT)
        assert hmtop.wait() == 130
    left = jcmd(jvm.pid, "JFR.check")
    assert "theirs" in left and "running" in left and "hmtop-" not in left
    assert not files_left(jvm)


def test_what_was_loaded_earlier_is_not_found_and_nothing_else_is_blamed(jvms, tmp_path):
    jvm = jvms.start(QUICK, f"-Djava.io.tmpdir={tmp_path}", main="Shapes", args=["nested=20000"])
    assert culprit(find_holders(jvm_of(jvm.pid), 0.5)) is None


def test_a_jvm_without_the_recorder_is_offered_a_dump(jvms):
    jvm = jvms.start("-XX:-FlightRecorder")
    with pytest.raises(HmtopError, match=r"Flight Recorder cannot run.*--dump"):
        find_holders(jvm_of(jvm.pid), 0.5)
    assert not files_left(jvm)
