"""The one way in. A `Location` is what a user names, and a `Source` is one file in it.

Every input has a limit well above what real clusters produce. A file past one is refused with exit code 2.
While watching, the same fault becomes a problem on the task's row or a notice, and sampling goes on. These
are all of them, each with what happens past it:

- Any compressed file or archive: 200 times its size, or 1,000 for zstd, xz and bz2, in any stretch of it.
  Each line's end counts as 64 bytes. An archive's members share 128 MiB of grace, and a heap dump has 16 GiB.
  Refused.
- Any compressed file or archive: 3 layers of codecs; 2 of archives; a window of 128 MiB. Not unpacked.
- Any log: 256 MiB a line; 1 GiB of the zeros that logrotate leaves. Refused.
- A folder, glob or archive: 200,000 files. Refused.
- A download, a compressed archive, or a pipe that is read twice: 32 GiB of temporary copy. Refused.
- Trace: 4 MiB a line. Refused. `replay` keeps what came before.
- Trace: The header within the first 64 KiB. Not a trace.
- Trace: Sizes up to 2^56, times up to 10^10, nesting up to Python's recursion limit. The line counts as
  damaged.
- Saved log, jstat output, `yarn logs`: 4 GiB unpacked. Refused.
- Saved log, jstat output, `yarn logs`: 2,000,000 readings and facts in one log. Refused.
- Saved log, jstat output, `yarn logs`: 65,536 characters a line; 8,192 in a GC log. The rest of the line is
  dropped.
- Saved log, jstat output, `yarn logs`: 1,000 characters in a row of jstat; 65,536 in one collection's entry.
  It is skipped.
- Saved log, jstat output, `yarn logs`: 40 frames of an error; 1,000 uber tasks. The rest are dropped.
- Text for `explain`: Any size. Past 128K, a text is read around known messages only.
- Spark event log: Any size; 16 MiB a line. The line is passed over.
- Spark history server: 100,000 applications; 64 MiB a page; 5 s to connect, 15 s of silence. Refused.
- Settings other than XML: 1 MiB; 128 KiB of YAML; 1 MiB of a script's variables. Refused.
- A reply of Spark's driver: 32 MiB; 4 s of silence. With `--spark`, as for YARN's REST API. Refused.
- Heap dump: 2 billion objects; 4 million classes. Refused.
- Heap dump: A million chains of fields, 64 deep; past 65,536 chains a GiB, 3 fields of one class in a chain,
  and later 1; 4 KiB of a setting. The rest stays with the holder above it, or is dropped.
- Flight Recorder's file: 64 MiB. Refused, and a dump is suggested.
- A running task's log: 64 KiB a line. The rest of the line is dropped.
- A running task's log: 2 MiB a file in one sample. The rest waits for the next.
- job.xml and site files: 32 MiB with all includes; 1,000,000 tags. Refused.
- job.xml and site files: 32 levels of tags or includes; 64 includes; 200 characters in a namespace. Refused.
- job.xml and site files: No entity or attribute-list declaration. Refused.
- job.xml and site files: No include from a URL. Its fallback serves, or it is refused.
- job.xml and site files: 20 substitutions of `${…}`, up to 65,536 characters. Expansion stops.
- job.xml and site files: 500 characters of a value. The rest is dropped.
- Counters: 64 MiB; 500,000 lines. Refused.
- Counters: 1,000 characters a line. It is skipped.
- Job history (`.jhist`): 2 GiB. A binary file's schema: 256 KiB, 32 levels, no recursive type. Refused.
- Profile: 1 MiB each; 10,000 in a folder. Refused.
- Class histogram: 32 MiB. Refused.
- Class histogram: 500 characters a line. The rest of the line is dropped.
- Thread dump: 8 threads, of 8 frames, of 300 characters. The rest are dropped.
- hsperfdata: 4 MiB, which is twice what HotSpot allows. A gap, with the reason.
- JMX: 48 MiB a reply, 20 levels deep. 64 KiB of credentials. Refused.
- YARN's REST API: 64 MiB a reply, unpacked; 4 redirects. Refused.
- YARN's REST API: 5 s to connect, 15 s of silence, 60 s in all. Counts as unreachable.
- Prometheus: 128 MiB a reply, unpacked, and the same times. Tasks go stale, with a notice.
- Exporter: 500 characters a label; 2,000 ended tasks. The rest are dropped, flagged tasks last.
"""
