from hmtop.events.contents import ThreadFrames
from hmtop.formats.stacks import MAX_FRAMES, MAX_THREADS, user_frames

DUMP = """Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode, sharing):

"main" #1 prio=5 os_prio=0 cpu=1941.11ms elapsed=98.23s nid=0x6b8c waiting on condition
   java.lang.Thread.State: TIMED_WAITING (sleeping)
\tat java.lang.Thread.sleep(java.base@17.0.15/Native Method)
\tat my.Join$$Lambda$14/0x00007f196719b828.run(Unknown Source)
\tat my.Join.map(app//Join.java:26)
\t- locked <0x00000000e0a1b2c8> (a my.Join)
\tat org.apache.hadoop.hive.ql.exec.mr.ExecMapper.map(ExecMapper.java:148)
\tat org.apache.hadoop.mapred.MapTask.run(MapTask.java:349)

"SpillThread" #17 daemon prio=5 os_prio=0 nid=0x6b9d waiting on condition
\tat org.apache.hadoop.mapred.MapTask$MapOutputBuffer$SpillThread.run(MapTask.java:1560)
"""


def test_only_user_code_is_kept_and_a_deadlock_report_adds_nothing():
    frames = (
        "my.Join.map(Join.java:26)",
        "org.apache.hadoop.hive.ql.exec.mr.ExecMapper.map(ExecMapper.java:148)",
    )
    assert user_frames(f"{DUMP}\nFound one Java-level deadlock:\n{DUMP}") == (ThreadFrames("main", frames),)


def test_many_deep_threads_are_cut_short():
    threads = user_frames(('"worker" #2\n' + "\tat my.Deep.down(Deep.java:1)\n" * 100) * 100)
    assert [len(thread.frames) for thread in threads] == [MAX_FRAMES] * MAX_THREADS
