from hmtop.diagnosis.rule import EXIT, Message, Rule


class DiskFull(Rule):
    """A disk or a quota was full. Spark can report that as a lack of memory.

    Evidence: `No space left on device`.
    Cures: Free or add space where it spills and writes.
    """

    summary = "A disk or a quota was full."
    advice = "Free or add space where it writes. Spills and shuffle files go to each node's local folders."
    _WORDS = (
        r"No space left on device|Disk quota exceeded|DiskChecker\$Disk\w+Exception|DiskOutOfSpaceException"
        r"|Could not find any valid local directory|No space available in any of the local|DiskPressure"
        r"|local-dirs (?:are bad|usable space is below)|low on resource: ephemeral"
        r"|ephemeral local storage usage|There is not enough space on the disk|SpaceQuotaExceeded"
        r"|DSQuotaExceededException"
        rf"|Usage of EmptyDir volume|{EXIT}-101\b"
    )
    messages, cues = (Message(_WORDS),), "local-dirs are bad"
