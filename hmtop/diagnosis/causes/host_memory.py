from hmtop.diagnosis.cures import change, less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.rule import FailureKind, Message, Rule
from hmtop.model.diagnosis import Change


def _less_heap(seen: Evidence) -> list[Change]:
    """With no value, since nothing bounds what the heap needs."""
    key, reason = seen.jvm.heap, "Do this only if the heap has some to spare."
    return [change(seen, key, "lower", None, None, reason, False)] if key else []


class HostMemory(Rule):
    """The machine promised more memory than it has. The heap was not full.

    Evidence: `Cannot allocate memory` or `invoked oom-killer`.
    Cures: Lower the heap if it has some to spare, run fewer JVMs there, or use a larger machine.
    """

    summary = (
        "The machine had no memory left to give. The heap was not full, and a larger one makes this worse."
    )
    cures, advice, rank = (
        (_less_heap, less_work),
        "Or run fewer JVMs on that machine, or use a larger one.",
        95,
    )
    cues = "Out of memory: Kill|Cannot allocate m"
    messages = (
        Message(
            r"insufficient memory for the Java Runtime(?!.{0,120}Cannot create)|Out of swap space"
            r"|Native memory allocation \(m\w+\) failed|os::commit_memory\(.{0,60}failed",
            "physical",
        ),
        Message(
            r"(?<!cgroup )Out of memory: Kill(?:ed)? process|invoked oom-killer|Cannot allocate memory",
            "physical",
            proof=FailureKind.IMPLIED,
        ),
        Message(
            r"Could not reserve enough space for|Could not allocate (?:metaspace|compressed class space)",
            *("virtual", "The JVM could not start: it was refused the address space that it asked for."),
            advice="Check `ulimit -v`, and that the JVM is a 64-bit one.",
        ),
    )
