"""The jobs that the cluster can run. Knobs.java in adapters/hadoop explains the `demo.*` knobs."""

from collections.abc import Mapping

from msgspec import Struct

Settings = Mapping[str, object]


class Job(Struct, frozen=True):
    name: str
    program: str
    """One of those in adapters/hadoop's Main.java."""
    settings: Settings = {}

    def having(self, settings: Settings, name: str | None = None) -> "Job":
        return Job(name or self.name, self.program, {**self.settings, **settings})


_SHUFFLE_HEAVY = {"demo.maps": 4, "demo.input.mb": 48, "demo.record.bytes": 1000}

JOBS = {
    job.name: job
    for job in (
        Job("wordcount", "count-combine"),
        Job("wordcount-no-combiner", "count"),
        Job("sort", "sort", _SHUFFLE_HEAVY),
        Job("map-only", "count", {"mapreduce.job.reduces": 0}),
        Job("churn", "sort", {"demo.map.garbage": 100, "demo.map.window.mb": 6}),
        Job("leak", "count-combine", {"demo.map.leak": 16}),
        Job("slow-leak", "count-combine", {"demo.map.leak": 5, "demo.map.garbage": 60}),
        Job("combiner-leak", "count-combine", {"demo.combine.leak": 10, "mapreduce.task.io.sort.mb": 10}),
        Job("dictionary", "count-combine", {"demo.map.dictionary.mb": 120}),
        Job("dictionary-leak", "count-combine", {"demo.map.dictionary.mb": 120, "demo.map.leak": 10}),
        Job("oversized-setup", "count-combine", {"demo.map.dictionary.mb": 2000}),
        Job("hot-key", "collect", {**_SHUFFLE_HEAVY, "demo.hot": 0.6, "mapreduce.job.reduces": 2}),
        Job("child-process", "sort", {"demo.map.child": 100}),
        Job(
            "direct-buffers",
            "sort",
            {
                "demo.map.direct": 50,
                "mapreduce.map.memory.mb": 640,
                "mapreduce.map.java.opts": "-Xmx256m -XX:MaxDirectMemorySize=2g",
            },
        ),
    )
}
