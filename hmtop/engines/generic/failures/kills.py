"""What YARN, Kubernetes and the kernel say when a container passes its limit."""

from hmtop.engines.knowledge import SIZE, Cure, Knob, Proof, Sign, Tactic

_VIRTUAL: tuple[Cure | Tactic, ...] = (
    "more-container",
    Cure(
        Knob("yarn.nodemanager.vmem-check-enabled", "word", scope="site"),
        "set",
        "Most clusters turn this check off: address space that is only reserved costs nothing.",
        "false",
    ),
    Cure(
        Knob("yarn.nodemanager.vmem-pmem-ratio", "ratio", "2.1", scope="site"),
        "raise",
        "Keeps the check, with more room.",
    ),
)
_PHYSICAL = "The container's processes together passed its limit."
_RESERVED = (
    "The container passed YARN's limit on address space. A JVM reserves far more of that than it uses."
)

SIGNS = (
    Sign(
        r"beyond (?:the )?\W?phys(?:ical)?|exceeding physical memory limits",
        "physical",
        "off-heap",
        _PHYSICAL,
        contained=True,
    ),
    Sign(
        r"beyond (?:the )?\W?virt(?:ual)?|exceeding virtual memory limits"
        rf"|exceeding memory limits\W{{1,3}}{SIZE} of {SIZE} virtual",
        "virtual",
        "off-heap",
        _RESERVED,
        _VIRTUAL,
        contained=True,
    ),
    Sign(
        "running beyond memory-limits",
        "virtual",
        "off-heap",
        "The task passed its tracker's limit on address space. A JVM reserves far more of that than it uses.",
        ("more-container",),
        contained=True,
    ),
    Sign(
        rf"exceeding memory limits(?!\W{{1,3}}{SIZE} of {SIZE} virtual)",
        "physical",
        "off-heap",
        _PHYSICAL,
        contained=True,
    ),
    Sign(
        r"exit ?(?:code|status)(?: is)?\W{0,3}-104\b|physical memory used\. Consider boosting"
        r"|beyond memory limits"
        rf"|usage: (?P<used>{SIZE}) of (?P<limit>{SIZE}) physical",
        "physical",
        "off-heap",
        _PHYSICAL,
        proof=Proof.IMPLIED,
        contained=True,
    ),
    Sign(
        r"exit ?(?:code|status)(?: is)?\W{0,3}-103\b|virtual memory used\. Consider boosting"
        rf"|; (?P<used>{SIZE}) of (?P<limit>{SIZE}) virtual memory used\. Killing",
        "virtual",
        "off-heap",
        _RESERVED,
        _VIRTUAL,
        Proof.IMPLIED,
        contained=True,
    ),
    Sign(
        r"OOM ?Killed(?!\W{1,4}false)|Memory cgroup out of memory|killed by elastic cgroups OOM handler"
        r"|CONSTRAINT_MEMCG|oom[-_]kill events?(?:\(s\))? in|Container killed due to memory usage",
        "physical",
        "off-heap",
        "The kernel killed it at its container's limit, which counts the heap and all that lies outside it.",
        contained=True,
    ),
    Sign(
        r"low on resource: \[?memory|node had condition: \[MemoryPressure",
        "physical",
        "off-heap",
        "Its node ran short of memory, and evicted the pods that used more than they had asked for.",
        contained=True,
    ),
)
