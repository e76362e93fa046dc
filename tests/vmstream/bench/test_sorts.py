import numpy as np
import pytest

from hmtop.vmstream.bench import sorts
from hmtop.vmstream.bench.plans import sort_plan


def lose_a_key(keys):
    keys.sort()
    keys[1] = keys[0]


def misplace_a_key(keys):
    keys.sort()
    keys[-2:] = keys[-1], keys[-2]


@pytest.mark.parametrize(
    ("sort", "verified"), [(np.ndarray.sort, True), (lose_a_key, False), (misplace_a_key, False)]
)
def test_a_faulty_sort_is_not_verified(monkeypatch, tmp_path, sort, verified):
    monkeypatch.setattr(sorts, "sort_with", lambda data, *_, **__: sort(np.frombuffer(data, np.uint64)))
    trial = sorts.SortTrial(sort_plan(1 << 16), "hmtop-1", tmp_path)
    trial.prepare()
    trial.run()
    assert trial.verify()["verified"] is verified
