"""python -m tests.benchmarks.demo_recording: records two rounds of the demo, for `hmtop demo --replay`."""

from concurrent.futures import ThreadPoolExecutor

from hmtop.cli.commands.demo import RECORDING
from hmtop.cli.flags.services import yarn_source
from hmtop.demo.cluster import running_cluster
from hmtop.demo.show import FAULTY, HEALTHY
from hmtop.events.base import JvmRecord
from hmtop.events.jvm import Attempt
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.neutral import neutral


def run_in_turn(cluster, jobs):
    runs = []
    for job in jobs:
        runs.append(cluster.submit(job))
        runs[-1].wait()
    return [run.job_id.replace("job", "attempt") for run in runs]


def main():
    events = []
    with ThreadPoolExecutor() as pool, running_cluster(print) as cluster:
        lanes = [pool.submit(run_in_turn, cluster, jobs[:2]) for jobs in (FAULTY, HEALTHY)]
        with Node(Watch(), yarn_source({"yarn": cluster.resource_manager})) as node:
            for batch in node.ticks():
                events += batch
                if all(lane.done() for lane in lanes):
                    break
    prefixes = tuple(prefix for lane in lanes for prefix in lane.result())
    ours = {
        event.jvm for event in events if isinstance(event, Attempt) and event.attempt.startswith(prefixes)
    }
    with TraceWriter(RECORDING, overwrite=True) as writer:
        writer.write(neutral(event for event in events if isinstance(event, JvmRecord) and event.jvm in ours))


if __name__ == "__main__":
    main()
