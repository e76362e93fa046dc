import contextlib
import getpass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.formats.hsperfdata import BadPerfData, Layout
from tests.jvms import Jvms


@pytest.fixture(scope="module")
def data(java):
    with Jvms() as jvms:
        return Path(f"/tmp/hsperfdata_{getpass.getuser()}/{jvms.start().pid}").read_bytes()


def test_a_jdk_6_file(real_files):
    data = (real_files / "hsperfdata" / "2036").read_bytes()
    layout = Layout(data)
    assert len(layout) == 245
    assert layout.text(data, b"java.property.java.version") == "1.6.0_45"
    assert layout.number(data, b"sun.gc.generation.1.space.0.used") == 43542680


def test_a_running_jvms_file(data):
    layout = Layout(data)
    assert layout.text(data, b"sun.rt.javaCommand") == "Puppet"
    assert layout.number(data, b"no.such.counter") is None
    assert layout.describes(data)
    assert not layout.describes(data[: layout.size - 1])


@pytest.mark.parametrize("length", [0, 31, 40, 5000])
def test_a_cut_file_is_refused(data, length):
    with pytest.raises(BadPerfData):
        Layout(data[:length])


@given(st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=6))
def test_damage_is_refused_or_harmless(data, changes):
    damaged = bytes(changes.get(index, byte) for index, byte in enumerate(data[:401])) + data[401:]
    with contextlib.suppress(BadPerfData):
        layout = Layout(damaged)
        assert layout.size <= len(damaged)
        assert isinstance(layout.number(damaged, b"sun.os.hrt.frequency"), int | None)
