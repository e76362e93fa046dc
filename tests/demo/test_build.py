import shutil
from pathlib import Path

import pytest

from hmtop.demo import build
from hmtop.errors import HmtopError
from tests.jvms import java_home


@pytest.mark.parametrize(("release", "hadoop"), [(8, "3.4.1"), (11, "3.4.1"), (25, "3.5.0")])
@pytest.mark.jvm
def test_a_jdk_gets_a_hadoop_that_runs_on_it(release, hadoop):
    jdk = build.find_jdk(java_home(release))
    assert (jdk.release, jdk.hadoop) == (release, hadoop)
    assert (jdk.home / "bin" / "javac").exists()


def test_a_folder_that_is_no_jdk_is_named(tmp_path):
    with pytest.raises(HmtopError, match=f"{tmp_path}: no JDK found"):
        build.find_jdk(tmp_path)


def test_a_failed_build_keeps_its_log_and_nothing_half_made(maven, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    offline = tmp_path / "mvn"
    offline.write_text(f'#!/bin/sh\nexec {shutil.which("mvn")} -o -Dmaven.repo.local={tmp_path}/empty "$@"\n')
    offline.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(HmtopError, match="Maven could not fetch Hadoop") as raised:
        build.build("3.5.0")

    assert "BUILD FAILURE" in Path(raised.value.where).read_text()
    assert [path.name for path in (tmp_path / "hmtop" / "hadoop").glob("3.5.0-*/*")] == ["lock"]
