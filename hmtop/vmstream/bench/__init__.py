"""The benchmarks of `hmtop bench` and the Sort tab. `runner` starts a child process, which runs `child`.

A sort is verified by its order, and a fingerprint of the keys before and after. A stream is verified by a
checksum of every word and its page's place, and a file also by a second reading with read(2).

Times leave out making and checking the data, but opening a stream counts. Producer and consumer overlap, and
each time includes its waits. A peak is the kernel's highest RSS above the idle process's. From 32 MiB up,
each kernel of NumPy and vqsort is tried on 8 MiB of the same keys, and the fastest runs.

The single buffer can beat a warm one, because its pool stays in the cache. Committing pays for zeroed pages,
and producer-consumer moves each block twice. A stream fills its blocks from a file with the same system calls
as its peers. Writes and cold reads mostly measure the disk.
"""
