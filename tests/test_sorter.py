"""The sorter for map spills, in Hadoop's own buffer and beside its QuickSort."""

import os
import re
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop import paths
from hmtop.demo.build import find_jdk
from hmtop.demo.site import QUICK_START
from hmtop.model.sorter import SORTER_MEMORY
from hmtop.sources.plugin_jar import sorter_jar
from tests.engines.spark.material import run
from tests.hive import build_hive
from tests.jvms import java_home
from tests.sorter import DECLINED, NATIVE, flags, libraries, local_job, output_of, spills

pytestmark = pytest.mark.hadoop

STRINGS = ["Text", "BytesWritable", "org.apache.hadoop.hive.ql.io.HiveKey"]
NUMBERS = [f"{name}Writable" for name in "Byte Short Int Long Float Double VInt VLong".split()]  # noqa: SIM905
SHAPES = ["distinct", "binary", "words", "twins", "sorted", "reversed", "edges", "ladder", "prefix", "paths"]
PAST_THE_WORKSPACE = 70_000


@pytest.fixture(scope="module", params=[8, None], ids=["java8", "default-java"])
def ask(request):
    """With a stack as small as a task may be given, and the JVM's checks of native calls."""
    jdk, hive = find_jdk(java_home(request.param)), build_hive().libraries.glob("hive-exec-*")
    with spills(jdk, *QUICK_START, "-Xss256k", "-Xcheck:jni", last=hive) as ask:
        yield ask


@settings(max_examples=150)
@given(
    key=st.sampled_from(STRINGS) | st.sampled_from(NUMBERS),
    shape=st.sampled_from(SHAPES),
    count=st.integers(1000, 3000),
    partitions=st.sampled_from([1, 2, 7, 8, 9, 2048, 2049, 600_000, 2**24]),
    wrapped=st.just(0) | st.integers(1, 999),
    seed=st.integers(0, 2**32),
)
def test_every_record_is_kept_in_the_key_order_of_quicksort(ask, **spill):
    assert ask("check", **spill) == ["ok", NATIVE]


@pytest.mark.parametrize("key", STRINGS + NUMBERS)
def test_empty_keys_zero_bytes_the_ends_of_each_range_nans_and_both_zeros(ask, key):
    assert ask("check", key, "edges", 5000) == ["ok", NATIVE]


@pytest.mark.parametrize(
    ("key", "shape", "partitions"),
    [
        ("Text", "words", 3),
        ("BytesWritable", "edges", 1),
        ("Text", "paths", 2),
        ("DoubleWritable", "edges", 300),
    ],
)
def test_a_spill_larger_than_the_workspace(ask, key, shape, partitions):
    assert ask("check", key, shape, PAST_THE_WORKSPACE, partitions, wrapped=30_000) == ["ok", NATIVE]


def test_a_tiny_spill_and_one_of_few_keys_are_sorted_too(ask):
    assert [ask("check", "Text", "edges", count) for count in (1, 2, 999)] == [["ok"]] * 3
    assert [ask("check", "Text", shape, 5000, 3, 10)[0] for shape in ("few", "equal")] == ["ok"] * 2


@pytest.mark.parametrize(
    ("key", "comparator"),
    [
        ("Text", "hmtop.sorter.Spills$Descending"),
        ("LongWritable", "org.apache.hadoop.io.LongWritable$DecreasingComparator"),
        ("LongWritable", "org.apache.hadoop.io.IntWritable$Comparator"),
        ("hmtop.sorter.Spills$ByLength", "-"),
    ],
)
def test_any_other_order_gets_quicksort_and_one_line(ask, key, comparator):
    verdicts, line = ask("twice", key, "ladder", 2000, 2, comparator=comparator)
    assert verdicts == "ok ok" and line.startswith(f"{DECLINED}the order of ") and key in line


def test_another_class_by_a_known_name_is_found_out(tmp_path):
    (tmp_path / "HiveKey.java").write_text(
        "package org.apache.hadoop.hive.ql.io; import org.apache.hadoop.io.*;"
        "public class HiveKey extends BytesWritable {"
        "  static { WritableComparator.define(HiveKey.class, new Comparator()); }"
        "  static class Comparator extends WritableComparator {"
        "    Comparator() { super(HiveKey.class); }"
        "    public int compare(byte[] a, int i, int m, byte[] b, int j, int n) { return m - n; } } }"
    )
    javac = [java_home() / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", tmp_path]
    subprocess.run([*javac, "-cp", libraries(find_jdk()), tmp_path / "HiveKey.java"], check=True)
    with spills(find_jdk(), *QUICK_START, first=[tmp_path]) as ask:
        verdicts, line = ask("twice", STRINGS[-1], "edges", 2000)
    assert verdicts == "ok ok" and "another order" in line


@pytest.mark.parametrize("fault", ["another CPU", "no folder", "a damaged library"])
def test_a_node_where_the_library_cannot_load_gets_quicksort_and_one_line(fault, tmp_path):
    options = {"another CPU": ["-Dos.arch=s390x"], "no folder": [f"-Djava.io.tmpdir={tmp_path}/none"]}
    if fault == "a damaged library":
        name, library = library_in_jar()
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(library[:18] + b"\x16\0" + library[20:])  # its header names an s390
    with spills(find_jdk(), *QUICK_START, *options.get(fault, ()), first=[tmp_path]) as ask:
        verdicts, line = ask("twice", "Text", "distinct", 2000)
    assert verdicts == "ok ok" and line.startswith(DECLINED)


def test_with_no_memory_to_be_had_it_gets_quicksort(tmp_path, monkeypatch):
    (tmp_path / "refuse.c").write_text(
        "#include <sys/syscall.h>\n#include <unistd.h>\n"
        "long mmap(long at, long size, int access, int flags, int file, long offset) {\n"
        "  int ours = !at && size % 4096 && size > 3 << 20 && size < 4 << 20 && file < 0;\n"
        "  return ours ? -1 : syscall(SYS_mmap, at, size, access, flags, file, offset);\n}\n"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "refuse.so", "refuse.c"], cwd=tmp_path, check=True)
    monkeypatch.setenv("LD_PRELOAD", str(tmp_path / "refuse.so"))
    with spills(find_jdk(), *QUICK_START) as ask:
        verdict, line = ask("check", "IntWritable", "sorted", PAST_THE_WORKSPACE)
    assert verdict == "ok" and line.startswith(DECLINED) and "no memory" in line


def test_its_memory_is_within_what_the_model_counts_and_is_given_back(ask):
    """The median, since the JVM may map memory of its own meanwhile."""
    added = sorted(int(ask("memory", "LongWritable", "distinct", 200_000)[0]) for _ in range(5))
    assert SORTER_MEMORY / 2 < added[2] <= SORTER_MEMORY


def library_in_jar():
    with zipfile.ZipFile(sorter_jar()) as jar:
        assert {jar.read(name)[7] for name in jar.namelist() if name.endswith(".class")} == {52}
        (name,) = (name for name in jar.namelist() if name.endswith(".so"))
        return name, jar.read(name)


def test_the_library_needs_no_release_of_libc_and_can_handle_no_signal(tmp_path):
    (tmp_path / "it.so").write_bytes(library_in_jar()[1])
    listing = subprocess.check_output(["objdump", "-pTd", tmp_path / "it.so"], text=True)
    called = re.findall(r"\*UND\*.*?(\S+)$", listing, re.M)
    assert set(called) <= {"mmap", "munmap", "memcpy", "memset", "memmove"}
    assert not re.search(r"NEEDED|GLIBC|\bRELR\b|\bsyscall\b", listing)
    if os.uname().machine == "x86_64":
        functions = re.findall(r"^\w+ <(\w+)[^>]*>:\n((?:.+\n)+)", listing, re.M)
        newer = {name for name, code in functions if re.search(r"\t(v|mulx|shlx|shrx|popcnt|lzcnt)", code)}
        assert newer and all(
            name in (paths.adapter("vmstream") / "src/kernels/kernel.h").read_text() for name in newer
        )


def test_a_job_with_the_printed_flags_writes_the_same_output(tmp_path):
    (tmp_path / "in").write_text("words 120000\nedges 60000\n")
    own = "-Dmapreduce.task.io.sort.mb=1", "-Dmapreduce.job.reduces=5"
    for name, added in {"ours": flags(), "hadoop": []}.items():
        words = "hmtop.sorter.CountJob", *added, *own, "in", name, "combine"
        command = local_job(find_jdk(), tmp_path, *words, options=QUICK_START)
        said = subprocess.check_output(command, cwd=tmp_path, text=True)
        assert (said.count(NATIVE), said.count(DECLINED)) == (2 * bool(added), 0)
    assert len(output_of(tmp_path / "ours")) == 5
    assert output_of(tmp_path / "ours") == output_of(tmp_path / "hadoop")


def test_the_flags_keep_the_job_s_own_jars_and_name_a_copy(tmp_path):
    printed = run("plugin", "--engine", "MapReduce", "--jars", "a.jar, hdfs:///b.jar", "-o", tmp_path).stdout
    copy = tmp_path / "hmtop-sorter.jar"
    assert printed.split() == [
        *("-libjars", f"a.jar,hdfs:///b.jar,{copy}", "-D", "map.sort.class=hmtop.sorter.SpillSorter"),
        *("-D", "mapreduce.client.libjars.wildcard=false"),
    ]
    assert copy.read_bytes() == sorter_jar().read_bytes()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["-o", "a b.jar"], "plainer path"),
        (["--jars", "a b.jar"], "a space"),
        (["--plugins", "x"], "for Spark"),
    ],
)
def test_flags_that_would_not_start_are_not_printed(words, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("plugin", "--engine", "mapreduce", *words)
    assert (result.exit_code, result.stdout) == (2, "") and said in result.stderr
