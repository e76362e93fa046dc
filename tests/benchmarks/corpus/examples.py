"""Hadoop's examples and streaming. Two neighbours in a list are a pair: see scorecard/halves.py."""

from tests.benchmarks.corpus.case import Case, Fault, memory

SORT_MB = "mapreduce.task.io.sort.mb"
REDUCES = "mapreduce.job.reduces"
_SHUFFLE = "mapreduce.reduce.shuffle."
_JOIN = (
    "join -inFormat org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat -joinOp inner -r 1"
    " -outFormat org.apache.hadoop.mapreduce.lib.output.TextOutputFormat -outKey org.apache.hadoop.io.Text"
    " <accounts-2> <accounts-2> <out>"
)


def compressed(codec):
    return {
        "mapreduce.map.output.compress": "true",
        "mapreduce.map.output.compress.codec": f"org.apache.hadoop.io.compress.{codec}Codec",
    }


def _example(name, script, jdk, settings, fault=None):
    return Case(name, "example", script if "<out>" in script else f"{script} <out>", jdk, settings, fault)


def _streaming(name, source, mapper, reducer, jdk, settings, fault=None):
    script = f"-input <{source}> -output <out> -mapper '{mapper}' -reducer '{reducer}'"
    return Case(name, "streaming", script, jdk, settings, fault)


def _greedy_shuffle(buffer, merge):
    return {f"{_SHUFFLE}input.buffer.percent": buffer, f"{_SHUFFLE}merge.percent": merge}


_BUFFER, _SEGMENTS = Fault("map", "sort-buffer"), Fault("reduce", "shuffle-segments")
_OUTSIDE, _HOT, _RECORD = Fault("map", "off-heap"), Fault("reduce", "hot-key"), Fault("map", "user-objects")
_REDUCE = ("reduce",)
_ALL_IN = _greedy_shuffle(1.0, 0.99) | {f"{_SHUFFLE}memory.limit.percent": 0.5, REDUCES: 2}

HEALTHY = [
    _example("wordcount-17", "wordcount <text-3>", 17, {}),
    _example("wordcount-21-snappy", "wordcount <text-3>", 21, memory(400, "parallel") | compressed("Snappy")),
    _example("terasort-17-parallel", "terasort <tera-3>", 17, memory(collector="parallel") | {REDUCES: 2}),
    _example(
        "terasort-25-snappy", "terasort <tera-3>", 25, memory(600) | compressed("Snappy") | {REDUCES: 2}
    ),
    _example("secondarysort-8", "secondarysort <pairs-2>", 8, memory(200) | {SORT_MB: 50}),
    _example("grep-11-cms", "grep <text-2> <out> 'a[a-z]+'", 11, memory(512, "cms")),
    _example("terasort-21-2g-buffer", "terasort <tera-2>", 21, memory(4096) | {SORT_MB: 2000}),
    _example("wordcount-8-2g-buffer", "wordcount <text-2>", 8, memory(8192) | {SORT_MB: 2000}),
    _streaming(
        "stream-totals-25-serial",
        "visits-2",
        "<child> by_country",
        "<child> total",
        25,
        memory(256, "serial"),
    ),
    _example("join-17-serial", _JOIN, 17, memory(300, "serial")),
    _example("wordcount-25-zgc", "wordcount <text-2>", 25, memory(1024, "zgc")),
    _example("secondarysort-21-zgc", "secondarysort <pairs-2>", 21, memory(2048, "zgc")),
    _example("terasort-25-shenandoah", "terasort <tera-3>", 25, memory(1024, "shenandoah")),
    _example("wordmean-17-shenandoah", "wordmean <text-2>", 17, memory(512, "shenandoah")),
    _example("terasort-8-cms", "terasort <tera-4>", 8, memory(400, "cms") | {SORT_MB: 64}),
    _example("terasort-11-deflate", "terasort <tera-3>", 11, memory(8192) | compressed("Default")),
]

LONG = [
    _streaming("stream-geocode-17", "visits-1", "<child> geocode", "cat", 17, {SORT_MB: 10}),
    _streaming("stream-geocode-8", "visits-1", "<child> geocode", "cat", 8, memory(300) | {SORT_MB: 20}),
]

FAULTY = [
    _example(
        "big-buffer-17-parallel",
        "wordcount <text-2>",
        17,
        memory(collector="parallel") | {SORT_MB: 600},
        _BUFFER,
    ),
    _example("big-buffer-21", "terasort <tera-2>", 21, memory(1536) | {SORT_MB: 2000}, _BUFFER),
    _streaming("stream-index-17", "wide-3", "<child> index", "NONE", 17, {}, _OUTSIDE),
    _streaming(
        "stream-sessions-21", "wide-3", "<child> sessions", "NONE", 21, memory(200, "serial", 448), _OUTSIDE
    ),
    _streaming(
        "distinct-notes-17",
        "skewed-1",
        "<child> distinct_notes",
        "aggregate",
        17,
        memory(200, "serial", sides=_REDUCE) | {REDUCES: 2},
        _HOT,
    ),
    _streaming(
        "note-histogram-8",
        "skewed-1",
        "<child> note_histogram",
        "aggregate",
        8,
        memory(256, sides=_REDUCE) | {REDUCES: 2},
        _HOT,
    ),
    _example(
        "greedy-shuffle-8",
        "terasort <tera-4>",
        8,
        memory(256, sides=_REDUCE) | _greedy_shuffle(1.0, 0.99) | {REDUCES: 2},
        _SEGMENTS,
    ),
    _example(
        "greedy-shuffle-21",
        "terasort <tera-4>",
        21,
        memory(200, "serial", sides=_REDUCE) | _greedy_shuffle(0.98, 0.95) | {REDUCES: 3},
        _SEGMENTS,
    ),
    _example("unbroken-line-17", "wordcount <unbroken-2>", 17, memory(400), _RECORD),
    _example("unbroken-line-11", "wordmean <unbroken-2>", 11, memory(512, "parallel"), _RECORD),
    _example(
        "heap-fills-container-8",
        "wordcount <text-3>",
        8,
        memory(1024, container=640) | {SORT_MB: 400},
        _OUTSIDE,
    ),
    _example(
        "heap-fills-container-25",
        "terasort <tera-3>",
        25,
        memory(1024, container=768) | {SORT_MB: 640},
        _OUTSIDE,
    ),
    _example(
        "greedy-shuffle-11",
        "terasort <tera-4>",
        11,
        memory(200, "parallel", sides=_REDUCE) | _ALL_IN,
        _SEGMENTS,
    ),
    _example("greedy-shuffle-17", "terasort <tera-4>", 17, memory(200, sides=_REDUCE) | _ALL_IN, _SEGMENTS),
    _example("unbroken-line-25-zgc", "wordcount <unbroken-3>", 25, memory(400, "zgc"), _RECORD),
    _example("unbroken-line-21-shenandoah", "wordmean <unbroken-3>", 21, memory(400, "shenandoah"), _RECORD),
    _example("unbroken-line-8", "wordcount <unbroken-3>", 8, memory(450), _RECORD),
    _example("unbroken-line-25", "wordmean <unbroken-3>", 25, memory(360, "serial"), _RECORD),
    *(
        _streaming(
            f"{child.replace('_', '-')}-{jdk}",
            "skewed-1",
            f"<child> {child}",
            "aggregate",
            jdk,
            memory(200, sides=_REDUCE) | {REDUCES: 2},
            _HOT,
        )
        for child, jdk in (("note_histogram", 11), ("distinct_notes", 8))
    ),
]
