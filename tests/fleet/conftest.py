import pytest

from tests.fleet.made import Folder


@pytest.fixture(autouse=True)
def cache_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "hmtop" / "fleet.sqlite"


@pytest.fixture
def logs(tmp_path):
    return Folder(tmp_path / "events")
