import gzip
import random
import subprocess

import pytest

from hmtop.analyzer.dump.declarations import Ending
from hmtop.analyzer.dump.findings import read_dump
from hmtop.analyzer.dump.measured import arrange_dump
from hmtop.errors import HmtopError
from hmtop.model.assumptions import Assumptions
from hmtop.text import MIB
from tests.analyzer.dumps import dump_shapes
from tests.jvms import java_home, puppet_classes

SHAPES = {"points": 100_000, "nested": 5000, "recent": 400, "shared": 300, "local": 400, "workers": 10}

pytestmark = pytest.mark.jvm


def by_field(found):
    return {holder.field: holder for holder in found.survey.holders}


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    path = tmp_path_factory.mktemp("dumps") / "shapes.hprof"
    dump_shapes(path, **SHAPES, soft=3)
    return path


@pytest.mark.parametrize(
    ("version", "flags", "point", "reference"),
    [
        (8, (), 32, 4),
        (8, ("-XX:-UseCompressedOops",), 40, 8),
        (11, ("-XX:+UseParallelGC",), 32, 4),
        (None, ("-XX:+UseZGC",), 32, 8),
        (None, ("-XX:ObjectAlignmentInBytes=64",), 64, 4),
        (21, ("-XX:+UseG1GC",), 32, 4),
        (25, ("-XX:+UseCompactObjectHeaders",), 24, 4),
    ],
)
def test_sizes_are_those_that_the_jvm_had(tmp_path, version, flags, point, reference):
    total = dump_shapes(tmp_path / "a.hprof", *flags, version=version, points=400_000)
    found = read_dump(tmp_path / "a.hprof")
    first = found.survey.holders[0]
    assert (first.field, first.element, first.elements) == ("Shapes.points", "Shapes$Point", 400_000)
    assert first.retained == pytest.approx(400_000 * (point + reference), abs=64)
    assert arrange_dump(found, Assumptions()).snapshot.total == pytest.approx(total, rel=0.02)


def test_each_way_of_holding_gets_its_name_and_nothing_is_counted_twice(shapes):
    found = read_dump(shapes)
    expected = {
        "Shapes$Index.entries": ("field", 1, 5000 * (1024 + 32 + 16)),
        "Shapes.points": ("static", 1, 100_000 * 36),
        "Shapes.recent": ("static", 1, 400 * 8208),
        "Shapes.main (local variable)": ("local", 1, 400 * 4120),
        "Shapes$Worker.buffer": ("field", 10, 10 * MIB / 8),
        "Shapes.SCRATCH": ("thread-local", 10, 10 * MIB / 16),
    }
    holders = by_field(found)
    for field, (kind, instances, retained) in expected.items():
        holder = holders[field]
        assert (holder.kind, holder.instances, holder.retained) == (
            kind,
            instances,
            pytest.approx(retained, rel=0.02),
        )
    assert holders["Shapes.byKey and Shapes.inOrder"].retained == 300 * 8208
    assert holders["Shapes$Index.entries"].path == (
        "Shapes.main (local variable)",
        "Shapes.index",
        "Shapes$Index.entries",
    )
    assert not any(field.startswith("java.") for field in holders)
    assert sum(holder.share for holder in holders.values()) <= 1
    assert found.soft == pytest.approx(3 * MIB, rel=0.02)


@pytest.mark.parametrize("version", [8, None, 25])
def test_class_loaders_are_put_down_to_the_field_that_keeps_them_or_their_objects(tmp_path, version):
    dump_shapes(tmp_path / "a.hprof", version=version, loaders=120, plugins=80, scripts=40)
    holders = read_dump(tmp_path / "a.hprof").survey.holders[:3]
    assert [(holder.field, holder.element, holder.elements) for holder in holders] == [
        ("Shapes.LOADERS", "java.net.URLClassLoader", 120),
        ("Shapes.PLUGINS", "Shapes$Plugin", 80),
        ("Shapes.SCRIPTS", "java.lang.Class", 40),
    ]
    for holder in holders:
        assert 1 < holder.retained / (holder.elements * MIB / 16) < 1.15
    assert holders[0].members[0].name == "Shapes$Plugin.table"


@pytest.mark.parametrize(
    ("shapes", "field"),
    [({"loaders": 3}, "Shapes$Plugin.table"), ({"scripts": 40, "grown": 8}, "Script0000000.table")],
)
def test_a_static_is_still_named_if_the_loaders_are_few_or_it_outweighs_them(tmp_path, shapes, field):
    dump_shapes(tmp_path / "a.hprof", **shapes)
    assert read_dump(tmp_path / "a.hprof").survey.holders[0].field == field


def test_a_weakly_held_array_has_no_holder(tmp_path, jvms):
    jvm = jvms.start("-Xmn128m", main="Shapes", args=["weak=8"])
    subprocess.run(
        [java_home() / "bin" / "jcmd", str(jvm.pid), "GC.heap_dump", "-all", "-gz=1", tmp_path / "a.gz"],
        check=True,
    )
    found = read_dump(tmp_path / "a.gz")
    assert found.weak == pytest.approx(8 * MIB, rel=0.02)
    assert found.survey.total < 4 * MIB


def test_a_chain_of_ten_million_is_one_holder(tmp_path):
    path = tmp_path / "a.hprof"
    dump_shapes(path, "-Xmx400m", "-Xmn350m", "-XX:+UseSerialGC", chain=10_000_000)
    first = read_dump(path).survey.holders[0]
    path.unlink()
    assert (first.field, first.retained) == ("Shapes.chain", 160_000_000)


@pytest.mark.parametrize("version", [8, 25])
def test_at_an_out_of_memory_error_the_field_is_blamed_and_not_the_frames_that_use_it(tmp_path, version):
    flags = (
        "-Xmx16m",
        "-XX:+UseSerialGC",
        "-XX:+HeapDumpOnOutOfMemoryError",
        f"-XX:HeapDumpPath={tmp_path}/a.hprof",
    )
    command = [java_home(version) / "bin" / "java", *flags, "-cp", puppet_classes(), "Shapes", "fill=1000"]
    subprocess.run(command, capture_output=True)
    found = read_dump(tmp_path / "a.hprof")
    first = found.survey.holders[0]
    assert (first.field, first.type, first.element) == (
        "Shapes.kept",
        "java.util.ArrayList",
        "java.lang.String[]",
    )
    assert found.failed.thread == "main"
    assert any(frame.startswith("Shapes.keep(Shapes.java:") for frame in found.failed.frames)


@pytest.mark.parametrize("packed", [False, True])
def test_a_dump_that_was_cut_short_gives_what_it_has(shapes, tmp_path, packed):
    data = gzip.compress(shapes.read_bytes(), 1) if packed else shapes.read_bytes()
    (tmp_path / "cut").write_bytes(data[: len(data) * 98 // 100])
    found = read_dump(tmp_path / "cut")
    assert found.ending == Ending.CUT
    assert by_field(found)["Shapes$Index.entries"].retained > 2 * MIB


def test_damage_anywhere_gives_a_result_or_a_message(tmp_path):
    dump_shapes(tmp_path / "a.hprof", nested=200, workers=1)
    whole, choose, endings = (tmp_path / "a.hprof").read_bytes(), random.Random(1).randrange, set()
    for _ in range(25):
        data = bytearray(whole)
        for _ in range(choose(30)):
            data[choose(len(data))] = choose(256)
        (tmp_path / "a.hprof").write_bytes(data)
        try:
            endings.add(read_dump(tmp_path / "a.hprof").ending)
        except HmtopError as error:
            assert "a.hprof" in error.where
    assert Ending.WHOLE in endings


def test_progress_only_rises(shapes):
    seen = []
    read_dump(shapes, seen.append)
    assert len(seen) > 10
    assert seen == sorted(seen)
