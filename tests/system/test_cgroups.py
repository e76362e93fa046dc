"""On copies of the kernel's files, since a test may not be allowed to make a cgroup."""

import pytest

from hmtop.system.cgroups import Cgroups
from hmtop.text import GIB

CONTAINER = "container_1700000000000_0001_01_000002"
V1 = "4:memory:", "memory", "memory.limit_in_bytes", 9223372036854771712, "memory.oom_control"
V2 = "0::", "", "memory.max", "max", "memory.events"


@pytest.mark.parametrize(("head", "mount", "limit", "none", "events"), [V1, V2])
def test_a_docker_containers_limit_and_kills_are_on_its_parent(tmp_path, head, mount, limit, none, events):
    (tmp_path / "proc/7").mkdir(parents=True)
    (tmp_path / "proc/7/cgroup").write_text(f"3:cpu:/\n{head}/yarn/{CONTAINER}/9f2c\n")
    docker = tmp_path / "sys/fs/cgroup" / mount / "yarn" / CONTAINER / "9f2c"
    docker.mkdir(parents=True)
    for level, value in ((docker, none), (docker.parent, 2 * GIB), (docker.parents[1], 64 * GIB)):
        (level / limit).write_text(f"{value}\n")
    (docker.parents[1] / events).write_text("oom_kill 5\n")  # of other containers
    cgroups = Cgroups(7, tmp_path)
    assert (cgroups.limit(CONTAINER), cgroups.limit(), cgroups.limit("container_9")) == (
        2 * GIB,
        2 * GIB,
        None,
    )
    assert cgroups.kills(CONTAINER) == 0
    (docker.parent / events).write_text("oom_kill_disable 0\noom_kill 1\n")
    assert cgroups.kills(CONTAINER) == 1
