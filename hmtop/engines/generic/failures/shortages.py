"""What HotSpot, YARN, Kubernetes and Linux say when memory runs out."""

from hmtop.engines.generic.failures import kills
from hmtop.engines.knowledge import Cure, Knob, Proof, Sign
from hmtop.engines.remedies import refused
from hmtop.jvm import errors

SKIP_LONG_LINES = Cure(
    Knob(
        "mapreduce.input.linerecordreader.line.maxlength",
        "bytes",
        older=("mapred.linerecordreader.maxlength",),
    ),
    "set",
    "Skips lines of over 10M, so use it only if those are damaged data.",
    "10485760",
    only=("mapreduce", "tez"),
)
BUFFER_ON_DISK = tuple(
    Cure(
        Knob(f"{prefix}fs.s3a.fast.upload.buffer", "word"), "set", "Buffers them on disk.", "disk", only=only
    )
    for prefix, only in (("", ("mapreduce", "tez")), ("spark.hadoop.", ("spark",)))
)
_THREADS = (
    Cure(
        Knob("ulimit -u", "count", "4096", flags=("max user processes (-u)", "nproc"), scope="system"),
        "raise",
        "Threads count as the user's processes. Raise nproc in /etc/security/limits.d on each node.",
        factor=8,
    ),
    Cure(
        Knob("kernel.pid_max", "count", "32768", scope="site"),
        "raise",
        "The whole machine's limit, which sysctl sets. A cgroup has its own, pids.max.",
        factor=4,
    ),
)
_HOST = "Or run fewer JVMs on that machine: it promises more memory than it has."
_OOM = r"OutOfMemoryError\W{1,4}"

SIGNS = (
    Sign(errors.FULL, "heap", "", "The heap was full."),
    Sign(r"GC overhead limit", "heap", "", "The heap was so full that the JVM did little but collect."),
    Sign(
        rf"{errors.ARRAY}|Requested array size exceeds|OutOfMemoryError(?=.{{0,200}}\.hugeCapacity\()",
        "heap",
        "huge-array",
        "One array would have passed 2G, which no heap of any size allows.",
        ("less-work",),
        advice="Split the record, string or partition that is built in one piece.",
        any_heap=True,
    ),
    Sign(
        rf"Direct buffer memory(?: \(allocated: \d+, limit: (?P<limit>\d+))?|{_OOM}Cannot reserve \d+ bytes"
        r"|OutOfDirectMemoryError",
        "direct",
        "off-heap",
        "Direct buffers, which lie outside the heap, reached their limit. By default it is the heap's size.",
    ),
    Sign(
        r"failed to allocate \d+ byte\(s\) of direct memory(?: \(used: \d+, max: (?P<limit>\d+))?",
        "direct",
        "off-heap",
        "Netty's buffers, which lie outside the heap, reached the limit on direct memory.",
    ),
    Sign(
        rf"{_OOM}{errors.MAPPING}",
        "direct",
        "off-heap",
        "A file could not be mapped: the process has too many mappings, or too little address space.",
        (Cure(Knob("vm.max_map_count", "count", "65530", scope="site"), "raise", "Set it with sysctl."),),
        advice="Check that `ulimit -v` is unlimited.",
    ),
    Sign(
        rf"(?:{_OOM}|\bError: |Exception: |Reason: )(?:{errors.METASPACE})",
        "metaspace",
        "off-heap",
        "Loaded classes filled Metaspace. That lies outside the heap, so a larger heap will not help.",
        advice="If it fills again, something keeps making class loaders or generating classes.",
    ),
    Sign(
        rf"{errors.PERMGEN}|{_OOM}PermGen",
        "metaspace",
        "off-heap",
        "Loaded classes filled PermGen. That is sized apart from the heap, so a larger heap will not help.",
        advice="Java 8 and later have no PermGen.",
    ),
    Sign(
        rf"{errors.THREADS}|{_OOM}unable to create|Cannot create (?:worker )?(?:GC|VM) thread"
        r"|pthread_create failed \(EAGAIN\)|fork: (?:retry: )?Resource temporarily unavailable",
        "threads",
        "off-heap",
        "The system refused another thread. The heap is not the trouble, and a larger one will not help.",
        _THREADS,
        advice="If the number of threads keeps rising, the code opens pools or clients and never"
        " closes them.",
    ),
    Sign(
        r"OutOfMemoryError(?<![a-z]OutOfMemoryError)(?![\w=])|OutOfMemory(?<![a-z]OutOfMemory)(?:Exception)?\b"
        r"|Halting due to Out Of Memory|Dumping heap to \S+\.hprof"
        r"|OnOutOfMemoryError=.{0,40}# Executing /bin/sh",
        "heap",
        "",
        "The JVM ran out of memory. The text does not say of which kind, and it is nearly always the heap.",
        proof=Proof.IMPLIED,
    ),
    *kills.SIGNS,
    Sign(
        r"(?<!cgroup )Out of memory: Kill(?:ed)? process|invoked oom-killer",
        "physical",
        "host-memory",
        "The machine ran out of memory, and the kernel killed its largest process.",
        ("less-heap", "less-work"),
        Proof.IMPLIED,
        advice=_HOST,
    ),
    Sign(
        r"insufficient memory for the Java Runtime(?!.{0,120}Cannot create)"
        r"|Native memory allocation \(m\w+\) failed"
        r"|Cannot allocate memory|os::commit_memory\(.{0,60}failed|Out of swap space",
        "physical",
        "host-memory",
        "The machine had no memory left to give. The heap was not full, and a larger one makes this worse.",
        ("less-heap", "less-work"),
        advice=_HOST,
    ),
    Sign(
        r"Could not reserve enough space for|Could not allocate (?:metaspace|compressed class space)",
        "virtual",
        "host-memory",
        "The JVM could not start: it was refused the address space that it asked for.",
        ("less-heap",),
        advice="Check `ulimit -v`, and that the JVM is a 64-bit one.",
    ),
    Sign(
        r"MemoryError(?<![a-z]MemoryError)\b|ArrayMemoryError|ArrowMemoryError|std::bad_alloc"
        r"|cannot allocate vector of size",
        "physical",
        "child-process",
        "A process beside the JVM, such as Python or R, was refused memory. A larger heap will not help.",
        ("more-container", "less-work"),
        advice="Make the script hold less at once.",
    ),
    Sign(
        r"Initial heap size (?:set to a )?larger (?:value )?than|Incompatible minimum and maximum heap"
        r"|Too small (?:initial|maximum) heap",
        "limit",
        "bad-flags",
        "The JVM refused to start: its maximum heap is too small, or is less than -Xms.",
        ("more-heap",),
        advice="A size with no unit is in bytes.",
    ),
    Sign(
        r"NegativeArraySizeException(?=.{0,160}(?:Text|BytesWritable)\.set(?:Capacity|Size))",
        "limit",
        "huge-array",
        "One record passed 2G, which no heap of any size allows, or its length was misread.",
        (SKIP_LONG_LINES._replace(when="LineReader"),),
        advice="Split that record, or check the input's format.",
    ),
    Sign(
        r"Invalid (?:maximum|initial) heap size",
        "limit",
        "bad-flags",
        "The JVM refused to start: it cannot read the size of its heap.",
        advice="Write a whole number and one letter, as in -Xmx1536m. A 32-bit JVM takes less than 4g.",
    ),
    refused(
        r"Invalid resource request.{0,200}?(?:requestedMemory=|Requested resource=<memory:)(?P<need_mb>\d+)"
        r"(?:.{0,80}?(?:maxMemory=|maximum allowed allocation=<memory:)(?P<limit_mb>\d+))?"
        r"|Invalid resource request\W{1,3}requested memory",
    ),
)

CUES = (
    *("OutOfMemoryError", "Java heap space", "GC overhead limit", "Requested array size", "Required array "),
    *(
        "Direct buffer memory",
        "OutOfDirectMemory",
        "byte(s) of direct",
        "Error: Metaspace",
        ": PermGen space",
    ),
    *("unable to create ", "Cannot create GC", "pthread_create ", "Halting due to Out", "Dumping heap to"),
    *(
        "running beyond ",
        "B beyond the 'PHYS",
        "B beyond the 'VIRT",
        "exceeding memory",
        "exceeding physical",
    ),
    *(
        "exceeding virtual",
        "with  exitCode: -10",
        "with exitCode: -10",
        "xit status: -104",
        "xit status: -103",
        "eason: OOMKilled",
        "      OOMKilled",
    ),
    *("Memory cgroup out", "elastic cgroups", "low on resource", "Out of memory: Kill", "invoked oom-killer"),
    *("insufficient memory", "Cannot allocate m", "Could not reserve", "MemoryError: Unable"),
    *("'std::bad_alloc", "allocate vector", "Initial heap size", "Too small initial", "Too small maximum"),
    *("Invalid maximum heap", "NegativeArraySize", "Invalid resource req"),
)
