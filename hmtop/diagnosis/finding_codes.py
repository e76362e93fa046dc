"""The codes of findings, in words. A finding has no rule, but its code can stand as a diagnosis's cause.

A finding whose code is also the name of a rule is described there.
"""

from typing import NamedTuple


class Described(NamedTuple):
    codes: str
    """Separated by spaces. Engines can have different codes for one thing."""
    meaning: str
    cures: str


FINDINGS = {
    "The job's settings, before or after a run.": (
        Described(
            "invalid-value bad-value sort-buffer-refused", "The engine refuses a value.", "Correct it."
        ),
        Described("unknown-key", "A setting's name is mistyped.", "Correct it."),
        Described("no-effect", "A setting does nothing here.", "Use the one that the message names."),
        Described("unresolved-variable", "A value holds an undefined variable.", "Give it with `-D`."),
        Described(
            "jvm-refuses master-jvm-refuses xms-over-xmx",
            "The JVM would not start.",
            "Correct its heap flags.",
        ),
        Described("xmx-in-options", "Spark refuses `-Xmx` in Java options.", "Use its memory setting."),
        Described("no-heap-limit master-no-heap-limit", "Tez sets no `-Xmx`.", "Give one."),
        Described("off-heap-unsized", "Off-heap memory is on, with no size.", "Size it or turn it off."),
        Described("no-slots", "A task asks for more cores than an executor has.", "Lower `spark.task.cpus`."),
        Described(
            "overhead-too-small container-too-small container-tight heap-exceeds-container"
            " master-container master-container-tight master-heap-exceeds-container",
            "The heap leaves too little of its container.",
            "Raise the container or the overhead.",
        ),
        Described(
            "container-too-large master-container-too-large",
            "YARN would refuse the container.",
            "Ask for less.",
        ),
        Described(
            "container-oversized container-unused master-container-unused container-rounded",
            "Much of the container goes unused.",
            "Lower it, or let the heap use it.",
        ),
        Described("virtual-limit", "The JVM passes YARN's limit on address space.", "Raise the container."),
        Described(
            "uncompressed-references",
            "From 32 GiB, references take twice the space.",
            "Use 31g, or 48g and more.",
        ),
        Described(
            "little-user-memory", "Spark leaves little for user objects.", "Lower `spark.memory.fraction`."
        ),
        Described(
            "little-execution-memory",
            "A full cache would starve the tasks.",
            "Lower `spark.memory.storageFraction`.",
        ),
        Described(
            "results-unbounded",
            "Results may outgrow the driver's heap.",
            "Lower `spark.driver.maxResultSize`.",
        ),
        Described(
            "broadcast-too-large map-join-too-large",
            "A join may load a table that does not fit.",
            "Lower its threshold.",
        ),
        Described("resident-over-heap heap-tight", "What stays live would fill the heap.", "Raise it."),
        Described(
            "sort-buffer-wont-fit sort-buffer-too-large sort-buffer-crowds sort-buffer-scaled"
            " unordered-buffer-too-large",
            "A buffer is too large for the heap.",
            "Lower it.",
        ),
        Described("shuffle-overfill shuffle-too-large", "The shuffle can fill the heap.", "Lower its share."),
        Described(
            "shuffle-limits shuffle-limits-refused",
            "One segment may pass the merge threshold, which reducers refuse.",
            "Lower its limit.",
        ),
        Described("reserve-too-large", "Tez's reserve leaves the buffers nothing.", "Restore its default."),
        Described(
            "grows-with-input", "The profile grows with the input.", "Use smaller inputs or more heap."
        ),
        Described("allowances", "A query's operators are only estimated.", "`hmtop fit` measures them."),
    ),
    "The history, counters or event log of one run.": (
        Described("memory-failure", "An attempt died of memory.", "Follow `hmtop advise`."),
        Described(
            "job-failed failed",
            "It failed, with no sign of a lack of memory.",
            "Give its log to `hmtop explain`.",
        ),
        Described(
            "unexplained-kill went-silent",
            "An executor was killed or stopped answering.",
            "Give its log to `hmtop explain`.",
        ),
        Described("skewed-attempt", "One attempt has twice the others' data.", "Look for a hot key."),
        Described(
            "cache-does-not-fit spills",
            "Blocks were turned away, or tasks spilled, which is safe.",
            "More heap may be faster.",
        ),
        Described(
            "driver-python",
            "The driver's Python program grew large, and no setting limits it in client mode.",
            "Leave that much free on its machine.",
        ),
        Described("slow-collections", "Collections took much of the tasks' time.", "Raise the heap."),
    ),
    "A job's runs, as `hmtop fleet` compares them.": (
        Described("growing", "Its need rises from run to run.", "Raise its size before the forecast death."),
        Described("undersized", "A smaller heap has not suited it.", "Give heap back."),
    ),
}
"""By their evidence."""
