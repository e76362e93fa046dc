"""Jobs that we did not write, run on the demo's cluster and recorded for the scorecard.

The MapReduce jobs run on the demo's YARN cluster, with the JVM's own compilers and no sleeps. Each task is
sampled once a second as `hmtop record` does it: hsperfdata, /proc and its logs, with no JMX, GC log, YARN
service or profile.

They are Hadoop's examples, streaming with a Python child, Pig 0.17 and Hive 4.0.1. Heaps are 200 MiB to 8
GiB, on JDK 8 to 25 with every collector. Of each pair of jobs, the one whose name has the lower SHA-256 is
for tuning.

The labels are model-labelled, from how a job was set up and from its job history, never from hmtop.

- A task is faulty if it died of memory, or was set up to and had 85% of its heap live.
- A task is healthy if it succeeded and was not set up to fail. So are the reducers that a hot key missed.
- Any other task is neither, and only its checkpoints count.

For the truth, the JVMTI agent in adapters/liveset stops the task now and then and adds up the objects that
can be reached. That moment is a checkpoint, and the sampler reads the task during the pause. The agent
collects nothing, so hmtop gets no evidence that it would not have had. A test holds it to within 3% of what a
full collection leaves.

What they do not show:

- Only new kinds of job can score today's rules. Seven jobs moved to the tuning half when their misses led to
  fixes, one of them a false alarm, and others of the same kinds took their places.
- They were recorded on two cores, with up to three jobs at once.
- The agent's pauses take up to a tenth of a task's time, and up to JDK 17 they reset the ages of young
  objects.
- The agent gives up on a heap that takes it 1.5 s of CPU to walk, so heaps of many small objects lose their
  later checkpoints.
- The reducers of a job whose maps all died have no input, and count as healthy.
- The two jobs of a pair are often the same program under different settings, and a job's maps read the same
  rows.
- The inputs are generated. The streaming jobs' Python scripts, the queries and Spark's RDD programs are ours.

Runs are kept whole in `~/.cache/hmtop/corpus`. After a change to a log reader, `python -m
tests.benchmarks.corpus pack` reads their logs again without running anything.
"""
