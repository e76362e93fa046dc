"""How near the model comes to real Hadoop tasks. Run it with `python -m tests.benchmarks.accuracy`.

Runs are kept in ~/.cache/hmtop/accuracy, so an interrupted benchmark resumes. It takes about 50 minutes, and
exits 1 if a target is missed. `score --verbose` lists every case.

Six jobs run in five configurations under Parallel and G1, and the sort once more under each with many small
segments: 62 runs. `tests/benchmarks/accuracy/plan.py` lists them.

- Jobs with no user state: Word count with and without a combiner, a sort, a map-only job.
- Jobs with some: One loads 80 MiB in `setup()`. One keeps a share of its input in map and reduce.
- Configurations: Stock; a small heap and buffer; `-Xms` = `-Xmx`, with segments kept for reduce; a heap that
  grows; a fixed young generation.

Each job has twin tasks with the same amount of input. One forces a full collection at each checkpoint, and
the most that those leave in a phase is the true resident size. The other is undisturbed, and the highest
usage in its GC log or at a checkpoint is the true peak. A phase with no collection has no peak to score.

Predictions come from the job's history file, as `hmtop predict --history` makes them, given the host's memory
and CPUs. Profiles come from `hmtop fit` on separate runs, with an eighth and a quarter of the input, in a
heap that is not scored.

In reading the results:

- The paper has no term for the framework, so it predicts 0 for a setup or a reduce with no user state, an
  error of 100%. Its worst is a map-only job, which has no sort buffer.
- Peak errs upwards on purpose. Where a phase just misses a collection, it can be twice what was used.
- Without a profile, the peak leaves out what user code holds.
- No counter gives a map's merge passes, so `SPILLED_RECORDS`, which adds up what they write, must agree
  within 1%.

What it does not show:

- The model's constants were measured, and its rules for eden worked out, on other runs of these same jobs.
  Other code and a longer class path need a profile.
- Tasks last seconds, in heaps of at most 820 MiB, on one JDK, with the C1 compiler only.
"""
