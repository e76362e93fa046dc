"""From the files that a user names to the files of each JVM.

Files that are named together, or lie in one folder, describe one JVM, unless their paths hold different
container or attempt IDs. If they contradict each other (two attempts, or two GC logs that cover the same
uptimes differently), each stands alone and a warning says so. A master gets a row only if it ran uber tasks,
ran out of memory or has a GC log.
"""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from hmtop.engines import registry
from hmtop.errors import HmtopError, UnreachableError
from hmtop.formats import jobxml
from hmtop.formats.logs import NotTextError
from hmtop.formats.settings import load_file
from hmtop.formats.yarnlogs import CONTAINER
from hmtop.inputs.source import Source
from hmtop.text import count
from hmtop.trace.importing.hints import Content, Hints
from hmtop.trace.importing.scan import Scan, scan_file

_MAX_COMPARED = 200
_IDS = "|".join(filter(None, (CONTAINER, *(engine.folder_pattern for engine in registry.ENGINES))))

_EXPECTED: dict[Content | None, tuple[str, str]] = {
    "jstat": ("no table from jstat", "Save the output of `jstat -gc -t PID 1s`, with its header"),
    "gc-log": ("no HotSpot GC log", "Give what -Xlog:gc* or -XX:+PrintGCDetails wrote"),
    "syslog": (
        "no line from an executor, a driver or a task",
        "Give the file named stderr or syslog in the container's log folder",
    ),
    "yarn-logs": ("no container's logs", "Save the output of `yarn logs -applicationId ID`"),
    None: (
        "nothing that hmtop reads",
        "Give a Spark event log, a recording, a container's logs, a GC log or jstat output with its header. "
        "A .jhist file goes to `hmtop advise --history`",
    ),
}


class Group(NamedTuple):
    """The files of one JVM."""

    label: str
    """A container's or attempt's ID if its path or heading has one, or else a file's or folder's name."""
    scans: list[Scan]
    conf: jobxml.Configuration | None
    split: bool = False
    """Its container's files came from several JVMs, so only the label tells it from the others."""


class _UnrelatedError(HmtopError):
    """A file of some other kind, such as a shell's `*` picks up."""


def collect(files: Mapping[Source, Content | None], hints: Hints) -> list[Group]:
    folders: dict[str, list[Source]] = {}
    confs, scans, unrelated = [], [], []
    for file, content in files.items():
        try:
            if file.root and content != "conf":
                folders.setdefault(file.root, []).append(file)
            elif content == "conf" or (not content and _is_conf(file)):
                confs.append(file)
            else:
                scans += _scan(file, content, hints)
        except (_UnrelatedError, NotTextError) as error:
            if content:
                raise
            unrelated.append(error)
    conf = _read_confs(confs)
    groups = _grouped(scans, conf, hints)
    groups += [group for root, found in folders.items() for group in _in_folder(root, found, conf, hints)]
    if not groups:
        cause, remedy = "a configuration alone records no run", "Add its logs, or use `hmtop predict`"
        raise unrelated[0] if unrelated else HmtopError(confs[0].name, cause, remedy)
    for refusal in unrelated:
        hints.warn(f"left out {refusal.where}: {refusal.cause}")
    return groups


def _in_folder(
    root: str, files: list[Source], given: jobxml.Configuration | None, hints: Hints
) -> list[Group]:
    """A file that cannot be used must not hide the others, so it gets only a warning."""
    scans: dict[Path, list[Scan]] = {}
    confs, refusals = {}, []
    # A job's own configuration outranks the site files, which sort before it.
    for file in sorted(files, key=lambda file: "-site" not in file.basename):
        folder = Path(file.name).parent
        try:
            if _is_conf(file):
                confs[folder] = _read_confs([file])
            else:
                scans.setdefault(folder, []).extend(_usable(scan_file(file), hints))
        except NotTextError:
            continue
        except UnreachableError:
            raise
        except HmtopError as refusal:
            refusals.append(refusal)
    groups = []
    for folder in sorted(scans):
        nearest = next((confs[each] for each in (folder, *folder.parents) if each in confs), None)
        groups += _grouped(scans[folder], given or nearest, hints, folder.resolve().name)
    if not groups:
        cause, remedy = _EXPECTED[None]
        raise refusals[0] if refusals else HmtopError(root, f"holds {cause}", remedy)
    for each in refusals:
        hints.warn(f"left out {each}")
    return groups


def _is_conf(file: Source) -> bool:
    return file.head.lstrip().startswith(b"<") and b"<configuration" in file.head


def _read_confs(files: Sequence[Source]) -> jobxml.Configuration | None:
    configuration = jobxml.Configuration()
    for file in files:
        load_file(configuration, file)
    return configuration if files else None


def _scan(file: Source, content: Content | None, hints: Hints) -> list[Scan]:
    scans = scan_file(file)
    usable = _usable(scans, hints)
    if content == "yarn-logs":
        expected = len(scans) > 1 and bool(usable)
    else:
        expected = any(content in scan.holds() for scan in usable) if content else bool(usable)
    if not expected:
        cause, remedy = _EXPECTED[content]
        raise _UnrelatedError(file.name, f"holds {cause}", remedy)
    return usable


def _usable(scans: list[Scan], hints: Hints) -> list[Scan]:
    for scan in scans:
        if scan.jstat.columns and not scan.samples and {"E", "O"} <= set(scan.jstat.columns):
            cause = "jstat -gcutil gives percentages of capacities that change, and no sizes"
            raise HmtopError(scan.name, cause, "Record with `jstat -gc -t PID 1s`")
        if hints.interval is None and any(math.isnan(sample.uptime) for sample in scan.samples):
            remedy = "Give the seconds between them: `hmtop import --interval S`"
            raise HmtopError(scan.name, "jstat's rows have no timestamps", remedy)
        if scan.collections and scan.gc.clock is None:
            _drop_untimed_collections(scan, hints, alone=len(scans) == 1)
        if scan.cut_rows:
            hints.warn(f"{scan.name}: skipped {count(scan.cut_rows, 'row')} that did not fit jstat's header")
    return [scan for scan in scans if scan.holds() or scan.launcher.main_class]


def _drop_untimed_collections(scan: Scan, hints: Hints, alone: bool) -> None:
    refusal = HmtopError(
        scan.name, "the GC log has no times", "Add -XX:+PrintGCTimeStamps to the JVM's options"
    )
    if alone and not scan.facts:
        raise refusal
    scan.collections.clear()
    hints.warn(str(refusal))


def _grouped(
    scans: list[Scan], conf: jobxml.Configuration | None, hints: Hints, folder: str = ""
) -> list[Group]:
    """Files belong together unless their names, or what they hold, say otherwise."""
    by_id: dict[str, list[Scan]] = {}
    for scan in scans:
        by_id.setdefault(_id_of(scan), []).append(scan)
    if len(by_id) == 2 and "" in by_id:
        unnamed = by_id.pop("")
        next(iter(by_id.values())).extend(unnamed)
    groups = []
    for label, members in by_id.items():
        if clash := next(
            (pair for pair in combinations(members[:_MAX_COMPARED], 2) if _different_jvms(*pair)), None
        ):
            hints.warn(
                f"{clash[0].name} and {clash[1].name} come from different JVMs, so each file stands alone"
            )
            groups += [Group(Path(scan.name).name, [scan], conf, split=True) for scan in members]
        else:
            groups.append(Group(label or folder or Path(members[0].name).name, members, conf))
    return groups


def _id_of(scan: Scan) -> str:
    found = re.findall(_IDS, str(Path(scan.name).absolute()), re.ASCII)
    return found[-1] if found else ""


def _different_jvms(one: Scan, other: Scan) -> bool:
    """Rotated logs follow each other, and a log written to two places repeats itself. Others overlap."""
    for ours, theirs in ((one.said(field), other.said(field)) for field in ("attempt", "kind")):
        if ours and theirs and ours != theirs and not (one.said("role") or other.said("role")):
            return True
    if len({one.gc.header.heap.collector, other.gc.header.heap.collector} - {None}) == 2:
        return True
    if one.samples and other.samples and math.isnan(one.samples[0].uptime + other.samples[0].uptime):
        return True  # rows without timestamps cannot be put in sequence
    for first, second in ((one.collections, other.collections), (one.samples, other.samples)):
        if first and second and first[0].uptime < second[-1].uptime and second[0].uptime < first[-1].uptime:
            return min(abs(reading.uptime - first[0].uptime) for reading in second) > 0.002
    return False
