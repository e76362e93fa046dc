"""The flags that add the sorter for map spills to a MapReduce job."""

import re
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.model.sorter import SORTER_CLASS

_EACH_JAR = "mapreduce.client.libjars.wildcard=false"
"""Or else tasks get only the jars that the client copies, and it copies none on the default file system."""


def sorter_flags(jar: Path, own_jars: list[str]) -> str:
    """Hadoop takes one -libjars, and parses each path in it twice as a URI, so no escape survives."""
    path = str(jar.absolute())
    if odd := re.search(r"[^\w./+=@~-]", path):
        remedy = "Copy the jar to a plainer path with -o"
        raise HmtopError(path, f"Hadoop's -libjars cannot take a path with {odd[0]!r}", remedy)
    kept = [each for each in own_jars if Path(each).name != jar.name]
    if spaced := next((each for each in kept if re.search(r"\s", each)), None):
        raise HmtopError(spaced, "Hadoop's -libjars cannot take a path with a space", "Move or rename it")
    return f"-libjars {','.join([*kept, path])} -D map.sort.class={SORTER_CLASS} -D {_EACH_JAR}"
