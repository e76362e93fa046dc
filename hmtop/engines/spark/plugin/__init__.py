"""What hmtop's plugin (adapters/plugin) observes, from an event log or from a running driver.

What it observes in each executor and the driver, and when:

- A collection's kind and pause, and the heap before and after it: At each. Between two samples it keeps each
  kind's last, the one that left most, their count and their peak.
- The pools, GC time, metaspace, direct buffers, resident memory with that of child processes: Each sample.
- Spark's execution and storage memory, on and off the heap, and its broadcasts: The most at any collection or
  sample.
- Running tasks: their number, stage, age, shuffle reads and spills: The same.
- Python processes: their PSS, and the line at which one grows: The most since the sample before.
- The heap's flags, and the container's limit from its cgroup: Once.
- The first `OutOfMemoryError` of a task: its kind and its frames: At once.

It samples an executor every second for its first ten minutes, and while someone watches. Later, in
applications of more than 100 executors, and where collections fill many rows, it samples every 2 to 4
seconds. A heap that passes 60% after a collection, or a container that passes 85%, is reported at once, and
again at each new high.

When something goes wrong:

- The driver is slow or lost: One thread waits, and no task. An executor keeps its newest 4,096 rows.
- A listener queue is half full: It posts nothing, and keeps the newest 3 MB. At most one of its events is
  ever in a queue.
- An executor is lost: What it had sent is logged at once.
- The application stops: The driver waits for the executors' last samples: a second if one stays silent, and
  five at most.
- The history server lacks the jar: It warns once, and shows the application. Its download keeps the
  observations.

Like Spark's heartbeat, a sample briefly takes the memory manager's lock. The driver takes 25 messages a
second, or 100 while someone watches. So among 2,000 executors each reports every 80 or 20 seconds, unless its
memory gets tight. Blocks that did not fit the cache are not counted. Resident memory needs Linux.
"""
