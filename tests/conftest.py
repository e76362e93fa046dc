import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from hmtop import redaction
from tests.jvms import Jvms

pytest_plugins = ["tests.hadoop", "tests.signals", "tests.skips", "tests.tiers", "tests.web"]

settings.register_profile("whole", derandomize=True, deadline=None, max_examples=100, database=None)
settings.register_profile("quick", settings.get_profile("whole"), max_examples=20)
settings.load_profile("whole")

gc.set_threshold(20_000)  # collecting the tests makes many objects, and all are kept

for name in ("COLUMNS", "LINES"):  # they would wrap hmtop's text, and xdist's workers inherit readline's
    os.environ.pop(name, None)

REAL_FILES = Path(__file__).resolve().parents[2] / "shared" / "real-files"


@pytest.fixture(scope="session")
def real_files():
    """Files from other people's clusters. They are not ours to ship."""
    if not REAL_FILES.is_dir():
        pytest.skip(
            "../shared/real-files is missing, since it is not ours to ship: put it beside the checkout"
        )
    return REAL_FILES


@pytest.fixture(autouse=True)
def _own_redaction_regex(monkeypatch):
    """A job's regex holds until the process ends."""
    monkeypatch.setattr(redaction, "_custom", set())


@pytest.fixture
def jvms(java):
    with Jvms() as started:
        yield started
