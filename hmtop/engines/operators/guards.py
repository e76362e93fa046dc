"""The guards of file formats that both a pasted error and a job's history may show."""

TOO_MANY_WRITERS = r"New Memory allocation \d+ bytes is smaller than the minimum allocation"
FEWER_WRITERS = (
    "Each partition has a file open. To keep one open at a time, set"
    " hive.optimize.sort.dynamic.partition.threshold=1, or before Hive 4"
    " hive.optimize.sort.dynamic.partition=true."
)
