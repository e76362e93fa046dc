from pathlib import Path

import pytest

from hmtop.errors import HmtopError
from hmtop.text import GIB, MIB, TIB
from hmtop.vmstream.bench import room
from hmtop.vmstream.bench.plans import sort_plan, stream_plan
from hmtop.vmstream.free import free_memory


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


def version_2(group, limit, usage, cached=0):
    files = {"max": limit, "current": usage, "stat": f"anon 5\nactive_file {cached}\ninactive_file {cached}"}
    return {f"sys/fs/cgroup/{group}/memory.{name}": text for name, text in files.items()}


def test_the_tightest_cgroup_above_the_process_counts_and_its_page_cache_is_free(tmp_path):
    groups = version_2("a", 100 * MIB, 90 * MIB, cached=10 * MIB) | version_2("a/b", "max", MIB)
    groups |= version_2("a/b/c", 80 * MIB, MIB) | version_2("elsewhere", MIB, MIB)
    assert free_memory(write(tmp_path, {"proc/self/cgroup": "0::/a/b/c"} | groups)) == (
        30 * MIB,
        "the cgroup",
    )


def test_a_version_1_container_sees_its_own_group_at_the_top(tmp_path):
    files = {
        "proc/self/cgroup": "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": 64 * MIB,
        "sys/fs/cgroup/memory/memory.usage_in_bytes": 24 * MIB,
        "sys/fs/cgroup/memory/memory.stat": f"active_file 1\ntotal_active_file 0\ntotal_inactive_file {MIB}",
    }
    assert free_memory(write(tmp_path, files)) == (41 * MIB, "the cgroup")


def test_without_cgroups_the_machine_counts(tmp_path):
    assert free_memory(tmp_path)[1] == "the machine"


@pytest.fixture
def three_gib_free(monkeypatch):
    monkeypatch.setattr(room, "free_memory", lambda: (3 * GIB, "the cgroup"))


def test_what_fits_only_without_the_peers_says_so(three_gib_free, tmp_path):
    room.require_room(sort_plan(2 * GIB, peers=["numpy"]), tmp_path)
    room.require_room(stream_plan("stream", TIB, peers=[]), tmp_path)
    with pytest.raises(
        HmtopError, match=r"2n bucket sort needs 41\d\dM .* the cgroup has 3072M .* the peers"
    ):
        room.require_room(sort_plan(2 * GIB), tmp_path)
    with pytest.raises(HmtopError, match=r"hmtop, 1 thread needs .* smaller size\.$"):
        room.require_room(sort_plan(3 * GIB, peers=[]), tmp_path)


def test_a_file_must_fit_its_disk_or_the_memory_that_holds_it(three_gib_free):
    with pytest.raises(HmtopError, match="needs 41"):
        room.require_room(stream_plan("io", 4 * GIB, peers=[]), Path("/dev/shm"))
    with pytest.raises(HmtopError, match="the disk has"):
        room.require_room(stream_plan("io", TIB, peers=[]), Path("/proc"))
