import contextlib
from pathlib import Path

import pytest
from hypothesis import given

from hmtop.errors import HmtopError
from hmtop.formats.profile_file import MAX_BYTES, MAX_FILES, encode_profile, parse_profile, read_profiles
from tests.engines.mapreduce.tasks import task
from tests.formats.mangling import mangled

VERSION_1 = Path(__file__).parent / "fixtures/profile/version1.json"
"""As the first release wrote it. Never fit it again."""
TEXT = VERSION_1.read_text()


def test_version_1_is_read_and_written_back_the_same():
    (profile,) = read_profiles(VERSION_1)
    assert (profile.job_name, profile.name) == ("enrich *", "version1.json")
    assert profile.terms("map").robj_per_input_record > 0
    assert encode_profile(profile).decode() == TEXT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 100_000, "not a profile"),
        ("{}", "lacks"),
        (TEXT.replace('"version": 1', '"version": 2'), "version 2"),
        (TEXT.replace("robj_fixed", "robj_fix"), "unknown field `robj_fix`"),
        (TEXT.replace('"robj_fixed": ', '"robj_fixed": -'), "robj_fixed"),
        (TEXT + " " * MAX_BYTES, "larger than"),
    ],
    ids=range(6),
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(HmtopError, match=cause):
        read_profiles(tmp_path)


def test_a_folder_of_too_many_is_refused(tmp_path):
    for number in range(MAX_FILES + 1):
        (tmp_path / f"{number}.json").touch()
    with pytest.raises(HmtopError, match="more than 10,000"):
        read_profiles(tmp_path)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(HmtopError, match="no file"):
        read_profiles(tmp_path)


@given(mangled(VERSION_1, length=100))
def test_damage_gives_a_prediction_or_a_refusal(text):
    with contextlib.suppress(HmtopError):
        profiles = (parse_profile(text, "p.json"),)
        assert task(job_name="enrich 1", assume={"profiles": profiles}).phases["map_spill"].resident > 0
