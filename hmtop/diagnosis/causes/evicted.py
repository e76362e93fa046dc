from hmtop.diagnosis.rule import Message, Rule


class Evicted(Rule):
    """Kubernetes took the pod away because its node ran short of memory.

    Evidence: `low on resource: memory`.
    """

    summary = "Its node ran short of memory, and Kubernetes evicted the pod, which was within its own limit."
    advice = "Look for pods on that node that use more than they request. A larger executor will not help."
    messages = (Message(r"low on resource: \[?memory|node had condition: \[MemoryPressure"),)
