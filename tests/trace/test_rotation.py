import os
import resource

from hmtop.events.jvm import Exit, Jvm, LogFact, Sample
from hmtop.trace.opening import Inputs
from hmtop.trace.reader import read_events
from hmtop.trace.rotation import RotatingWriter, Rotation

T0 = 1.7e9
JVM = Jvm(T0, "n/1/0", "n", 1, T0)


def record(folder, rotation, seconds, host="n"):
    """A JVM that logs two identical lines each second. Returns all that was written, without preambles."""
    now, known, written = [T0], [], []
    with RotatingWriter(folder, host, rotation, lambda: known, lambda: now[0]) as writer:
        for second in range(seconds):
            now[0] = t = T0 + second + 1
            facts = [JVM] * (second == 0) + [LogFact(t - 5, JVM.jvm, "segment", {"bytes": 9})] * 2
            known += facts
            events = [*facts, Sample(t, JVM.jvm, second, "perf", old_used=second * 104729)]
            writer.write(events)
            written += events
        writer.write([Exit(now[0], JVM.jvm)])
    return [*written, Exit(now[0], JVM.jvm)]


def stored(*paths, **options):
    return [event for batch in Inputs(paths, **options).stored() for event in batch]


def test_each_file_opens_alone_and_together_they_repeat_nothing(tmp_path):
    written = record(tmp_path, Rotation(rotate_age=10), 35)
    files = sorted(tmp_path.iterdir())
    assert [next(read_events(path)) for path in files] == [JVM] * 4
    assert stored(tmp_path) == stored(*reversed(files)) == written


def test_a_preamble_larger_than_the_size_limit_does_not_rotate_on_every_write(tmp_path):
    record(tmp_path, Rotation(rotate_size=300), 100)
    assert 5 < len(list(tmp_path.iterdir())) < 34


def test_retention_deletes_the_oldest_of_its_own_files_and_nothing_else(tmp_path):
    record(tmp_path, Rotation(), 1, host="n-2")
    for name in ("notes.txt", "hmtop-n-keep.jsonl.gz", "hmtop-n-20200101T000000.000000Z.jsonl.gz.saved"):
        (tmp_path / name).write_bytes(bytes(9000))
    others = set(tmp_path.iterdir())
    written = record(tmp_path, Rotation(rotate_size=500, keep_size=6000), 150)
    ours = set(tmp_path.iterdir()) - others
    assert all(path.exists() for path in others)
    assert 3000 < sum(path.stat().st_size for path in ours) < 7500
    samples = [event for event in stored(*ours) if isinstance(event, Sample)]
    assert 0 < len(samples) < 150
    assert samples == [event for event in written if isinstance(event, Sample)][-len(samples) :]


def test_retention_by_age(tmp_path):
    for day, age in ((1, 100), (2, 10)):
        path = tmp_path / f"hmtop-n-2020010{day}T000000.000000Z.jsonl.gz"
        path.touch()
        os.utime(path, (T0 - age, T0 - age))
    record(tmp_path, Rotation(keep_age=50), 1)
    assert [path.name[8:16] for path in sorted(tmp_path.iterdir())] == ["20200102", "20231114"]


def test_a_folder_of_many_files_needs_few_descriptors(tmp_path):
    written = record(tmp_path, Rotation(rotate_age=1), 80)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(list(os.scandir("/proc/self/fd"))) + 40, limits[1]))
    try:
        assert stored(tmp_path) == written
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
