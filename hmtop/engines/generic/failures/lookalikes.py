"""Failures that are often taken for a lack of memory."""

from hmtop.engines.knowledge import Proof, unrelated
from hmtop.engines.remedies import WHOLE_LOG

_EXIT = r"(?:exit ?(?:code|status)|exited with (?:code|status)|with code|status of)(?: is| of)?\W{0,3}"

SIGNS = (
    unrelated(
        r"No space left on device|Disk quota exceeded|DiskChecker\$Disk\w+Exception|DiskOutOfSpaceException"
        r"|Could not find any valid local directory|No space available in any of the local"
        r"|local-dirs (?:are bad|usable space is below)|low on resource: ephemeral"
        r"|ephemeral local storage usage"
        r"|There is not enough space on the disk|SpaceQuotaExceeded|DSQuotaExceededException|DiskPressure"
        rf"|Usage of EmptyDir volume|{_EXIT}-101\b",
        "disk-full",
        "A disk or a quota was full.",
        "Free or add space where it writes. Spills and shuffle files go to each node's local folders.",
    ),
    unrelated(
        rf"(?:was|Container|Reducer|attempt) preempted|preempted by (?:the )?scheduler|{_EXIT}-102\b"
        r"|EXTERNAL_PREEMPTION|Preempted in order to admit",
        "preempted",
        "The scheduler took its container back for other work.",
        "Run it in a queue with a larger guaranteed share.",
    ),
    unrelated(
        rf"released on a \W?lost\W? node|on unusable node|{_EXIT}-100\b|Lost task tracker|NODE_FAILED"
        r"|Container expired since it was unused|because the node was (?:lost|decommissioned)",
        "node-lost",
        "Its node left the cluster.",
        "See that node's log. The usual reasons are a reclaimed machine and a local disk that is 90% full.",
    ),
    unrelated(
        r"is logging beyond the container",
        "log-limit",
        "It wrote more to its log than the node allows.",
        "Log less.",
    ),
    unrelated(
        r"StackOverflowError",
        "stack-overflow",
        "Calls nested deeper than a thread's stack allows. The heap is not the trouble.",
        "Look for the frames that repeat. If the depth is meant, add -Xss16m to that JVM's options.",
    ),
    unrelated(
        r"Too many open files",
        "open-files",
        "It ran out of file descriptors.",
        "Close what is opened, or raise `ulimit -n` on the nodes.",
    ),
    unrelated(
        r"(?:Application|Job|application_\d+_\d+) (?:was )?killed by user|Kill (?:job|Dag) \S+ received from"
        r"|Job received Kill while in",
        "cancelled",
        "Someone stopped the job.",
        "The ResourceManager's log says who.",
    ),
    unrelated(
        rf"SIGSEGV|SIGBUS|Segmentation fault|{_EXIT}139\b",
        "crash",
        "Native code crashed.",
        "The JVM's hs_err_pid file names the library.",
    ),
    unrelated(
        r"\b(?:[a-z]\w{0,40}\.){2,12}\w{1,60}(?:Exception|Error)\b(?![.$(])"
        r"|\b(?:Type|Value|Key|Index|Name|Import|ModuleNotFound|Attribute|Syntax|OS)Error:"
        r"|Could not find or load main class",
        "exception",
        "It failed with an exception, and nothing in the text is about memory.",
        f"If this is only the last of several errors, the first may be elsewhere. {WHOLE_LOG}",
        Proof.THROWN,
    ),
    unrelated(
        rf"{_EXIT}(?:137|-9)\b|\bSIGKILL\b|\d Killed (?:\S{0, 200}/)?(?:java|nohup)",
        "unproven",
        "It was ended by SIGKILL (exit 137). The kernel does that for memory, but so do YARN and people.",
        "On its node, `dmesg -T | grep -i 'killed process'` would prove a kill for memory, and so would"
        " OOMKilled in `kubectl describe pod`. Give either to `hmtop explain`.",
        Proof.SEQUEL,
    ),
    unrelated(
        rf"{_EXIT}(?:143|-105)\b|RECEIVED SIGNAL (?:15: SIG)?TERM|Container killed (?:on request"
        r"|by the Appl)",
        "unproven",
        "It was told to stop (SIGTERM, exit 143). Even tasks that succeed end so.",
        "An OutOfMemoryError in the container's own log, or a line about its memory limit in the"
        f" NodeManager's, would prove a lack of memory. {WHOLE_LOG}",
        Proof.SILENT,
    ),
    unrelated(
        rf"{_EXIT}-?[1-9]\d{{0,3}}\b|Exception from container-launch|failed \d+ times due to",
        "unproven",
        "It ended with an error, and the text does not say why.",
        f"The reason is in the log of the container that failed first. {WHOLE_LOG}",
        Proof.SILENT,
    ),
)

CUES = (
    *("No space left on", "Disk quota exceeded", "DiskChecker$Disk", "local-dirs are bad", "QuotaExceededEx"),
    *(" was preempted.", "preempted by sch", "on a *lost* node", "on unusable node", "is logging beyond"),
    *("StackOverflowError", "Too many open files", "killed by user.", "SIGSEGV (0xb) at", "Exit code is 137"),
    *("zero exit code ", "Exit code is 143", "RECEIVED SIGNAL", "Caused by: java."),
)
