from hmtop.diagnosis.cures import Raise, Set, less_work
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.model.key import Key

_ON_FILES = Set(
    Key("state.checkpoint-storage", "name"), "Writes it to state.checkpoints.dir instead.", "filesystem"
)
_ROCKSDB = Set(Key("state.backend.type", "name", old=("state.backend",)), "Keeps state on disk.", "rocksdb")
_FRAME = Raise(
    Key("pekko.framesize", "size", "10m", ("akka.framesize",), unit=1), "Lets it through.", factor=4
)


class StateSize(Rule):
    """A job's state fills the heap, or its checkpoint is too large to send.

    Evidence: A stack in the heap's state backend, or `exceeds the maximum akka framesize`.
    Cures: Raise the heap, use RocksDB, checkpoint to files, or give state a time to live.
    """

    summary, cures = (
        "The job's state, which is kept on the heap, filled it.",
        (MORE_HEAP, _ROCKSDB, less_work),
    )
    advice, cues = "Give state a time to live, so that it cannot grow without bound.", "exceeds the maximum "
    messages = (
        Message(
            r"Size of the state is larger than the maximum permitted memory-backed state",
            *("limit", "A checkpoint is larger than the JobManager keeps in memory.", (_ON_FILES, _ROCKSDB)),
        ),
        Message(
            r"exceeds the maximum (?:akka|pekko|rpc) framesize",
            "limit",
            "One message is too large.",
            (_FRAME, _ON_FILES),
        ),
    )
    frames = (Frame(r"flink\.runtime\.state\.heap\."),)
