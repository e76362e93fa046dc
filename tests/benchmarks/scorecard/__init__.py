"""Scores passive verdicts on real tasks against their true live sets.

Each recording is an ordinary trace, and scoring needs no Java. There are three sets:

- `held-out`: The engines' examples and queries, at full speed. They were set aside for the first scoring, and
  the rules have since been tuned on them too.
- `tuning`: More of the same, on which the verdicts were tuned.
- `throttled`: The demo's own jobs, which sleep between records and have their faults built in. Also tuned on.

`--engine` and `--only TEXT` select recordings, and `--misses N` lists more of the tasks behind each figure.
The command exits 1 when a target is missed.

The figures, what each is counted over, and when it passes:

- Never over or alerted: Healthy tasks. No sample is `over`, and there is no alert.
- Not suspect at their end: Healthy tasks. The last sample is neither `suspect` nor `over`.
- Flagged with the right cause: Faulty tasks. It has an alert, and the diagnosis names the job's fault.
- A quarter of life left: Tasks that died 20 s or more after they turned to their input. The first alert is in
  the first 75% of the JVM's life.
- Truth in the live range: Checkpoints of all tasks. `live_low` ≤ truth ≤ `live_high`, with no allowance.

The throttled set adds:

- Suspect in two collections: Tasks whose truth gets 25% and 32 MiB past the line. It is `suspect` or `over`
  by the second collection after that checkpoint.
- Well past the line: flagged: The same tasks. It has an alert. `unknown` is a miss.
- Right cause: Faulty tasks. The diagnosis names the fault that was built in. None is a miss.
- Median width: Checkpoints in map phases. (`live_high` - `live_low`) / truth.

An attempt of Tez's that ended between two samples is judged from its log alone.
"""
