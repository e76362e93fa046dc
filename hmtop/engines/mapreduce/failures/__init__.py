"""How MapReduce 1 to 3 and streaming fail."""

from hmtop.engines.knowledge import Knowledge
from hmtop.engines.mapreduce.failures import allocations, jvms, wordings

KNOWLEDGE = Knowledge(
    "mapreduce",
    marks=r"_[mr]_\d{6}|mapred(?:uce)?\.Job(?:Client)?\b|MRAppMaster|YarnChild|MapRedTask|MapredLocalTask"
    r"|\bjob_(?:local)?\d+_\d+|mapReduceLayer|hadoop\.streaming|streaming\.StreamJob"
    r"|Streaming Command Failed|PipeMapRed"
    r"|hadoop\.mapred(?:uce)?\.|mapreduce\.(?:map|reduce)\.|Diagnostic Messages for this Task|Stage-\d+ map ="
    r"|Error: (?:Java heap space|GC overhead limit)(?<!MemoryError: Java heap space)"
    r"(?<!MemoryError: GC overhead limit)|Container killed by the ApplicationMaster",
    signs=wordings.SIGNS,
    clues=jvms.CLUES,
    culprits=allocations.CULPRITS,
    victims=jvms.VICTIMS,
    attempts=r"attempt_(?:local)?\d*_\d+_[mr]_\d+_\d+",
    launcher_flags=r"-D(?:hadoop\.(?:tasklog\.\w+|log\.dir|metrics\.log\.level)|java\.net\.preferIPv4Stack)=",
    cues=wordings.CUES,
)
