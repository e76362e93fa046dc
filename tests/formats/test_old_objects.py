import gzip
import random
from pathlib import Path

import pytest

from hmtop.formats.jfr import BadRecording
from hmtop.formats.old_objects import read_old_objects


def recording(version):
    """Of `Shapes leak=100`."""
    return gzip.decompress((Path(__file__).parent / "fixtures" / "jfr" / f"jdk{version}.jfr.gz").read_bytes())


@pytest.mark.parametrize("version", [8, 25])
def test_a_sample_has_its_stack_and_the_way_from_a_root(version):
    samples = [
        sample for sample in read_old_objects(recording(version)) if sample.type == "java.lang.String[]"
    ]
    assert len(samples) >= 3
    for sample in samples:
        assert [(step.owner, step.field) for step in sample.way] == [
            ("Shapes", "kept"),
            ("java.util.ArrayList", "elementData"),
            ("java.lang.Object[]", ""),
        ]
        assert (sample.thread, sample.is_on_stack, sample.length) == ("main", True, 4)
        assert ("Shapes", "keep") in [frame[:2] for frame in sample.stack]


def test_chunks_follow_one_another():
    assert read_old_objects(recording(8) + recording(25)) == [
        *read_old_objects(recording(8)),
        *read_old_objects(recording(25)),
    ]


def test_damage_is_refused_or_harmless():
    whole, choose, refused = recording(8), random.Random(1).randrange, 0
    for _ in range(30):
        data = bytearray(whole)
        for _ in range(3):
            data[choose(len(data))] = choose(256)
        try:
            assert all(isinstance(sample.type, str) for sample in read_old_objects(bytes(data)))
        except BadRecording:
            refused += 1
    assert 0 < refused < 30


@pytest.mark.parametrize("length", [0, 20, 50_000])
def test_a_cut_recording_is_refused(length):
    with pytest.raises(BadRecording):
        read_old_objects(recording(8)[:length])
