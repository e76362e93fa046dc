"""The paper as arithmetic.

This is section 2 of Lijie Xu's Hadoop Memory Usage Model (technical report, Institute of Software, Chinese
Academy of Sciences, 2013). `paper.py` has the formulas as printed, and the other modules correct them for the
Hadoop version and the collector. The terms are:

- Resident: The most that is live in a phase: what a full collection would leave.
- Peak: The most heap used in a phase, garbage included.
- rObj: What a user method holds: fixed bytes, and bytes for each input record.
- tObj: What a user method allocates and drops: bytes for each input and each output record.
- H: `Runtime.maxMemory()`, the paper's `maxHeapSize`.
- L, S: The shuffle's limit (`shuffleBound`), and the largest segment that is fetched into memory.

Each of the paper's names, with its corrected form and its function:

Objects (section 2.3):

- `kvbuffer`, `kvindices`, `kvoffsets`: Hadoop 1: as printed, in whole 16-byte slots. Later: one array of
  `io.sort.mb`. `buffers.spill_buffer`.
- `tObj(counter)`: fixed + a x input records + b x output records. `profile.Terms.tobj`, fitted by
  `fitting.fit_tobj`.
- `rObj(method)`: fixed + c x input records. `profile.Terms.robj`, fitted by `fitting.fit_terms`.
- Setup: framework + buffer + rObj(setup). `objects.map_side`.
- Map and spill: setup + rObj(map) + the largest rObj(memCombine). `objects.map_side`.
- Merge: setup + rObj(map) + the largest rObj(diskCombine), less `kvbuffer` in Hadoop 1. `objects.map_side`.
- `shuffleBound`, `MergeQueue`: L = H x `shuffle.input.buffer.percent`, and L x `shuffle.merge.percent`.
  `buffers.shuffle_limits`.
- `reduceBuffer`: `reduce.input.buffer.percent` of H in Hadoop 1, and of L later. `buffers.shuffle_limits`.
- Shuffle and sort: framework + fetchers + min(segments up to S, L + one segment) + the largest
  rObj(memCombine). `objects.reduce_side`, `dataflow.shuffle`.
- Reduce: framework + the whole segments that stay + rObj(reduce). `objects.reduce_side`, `dataflow.shuffle`.
- Collect: As printed. `paper.collect`.

Dataflow (section 2.4):

- `mapInRecs`, `mapOutRecs`: As printed. `jobflow.mean_map`; from counters, `counted.map_flow`.
- `spillRecords`: Hadoop 1: as printed, rounded up. Later: ⌈soft limit / (bpr + 16)⌉.
  `dataflow.spill_records`.
- `SpillTimes`: As printed, and 0 with no output. `dataflow.spills`.
- `memCombineInRecs`, `memCombineOutRecs`: Every output record, and that times the combiner's ratio.
  `dataflow.spills`.
- `diskCombineInRecs`, `diskCombineOutRecs`: As printed, from `minspills` spills on. `dataflow.spills`.
- `r(memCombine)`, `r(diskCombine)`: Split out of the counters that add them together.
  `counted.combine_ratios`.
- `shuffledSegments`: As printed, with each record's two lengths, times the skew. `jobflow.largest_reducer`.
- `MergeTimes`: ⌊segments in memory / ⌈MergeQueue / segment⌉⌋. `dataflow.shuffle`.
- `reduceInRecs`, `reduceOutRecs`: The shuffled records less what a combiner takes out, and that times the
  reducer's ratio. `objects.reduce_side`.

Generations and peak (section 2.5):

- `maxHeapSize`, and each generation's maximum: As HotSpot derives them from flags, host and Java release.
  `launch.task_flags`, `layout.complete`.
- Resident in New and Old: All in Old as far as it has room, and the rest in New. `generations.lay_out`.
- Peak: Resident + dead segments in Old + the fullest that garbage makes eden, at most H.
  `generations.lay_out`, `eden.Eden`.

The departures from the paper, each with its reason:

- A `framework` term in every phase: The paper leaves out "other objects". They are all that a reducer or a
  map-only task may hold.
- The buffer counts from setup on: Hadoop allocates it before it calls `setup()`.
- One array, and 16 bytes a record, from Hadoop 2 on: Data and metadata share `kvbuffer`, and
  `io.sort.record.percent` is unused.
- The buffer stays through the merge: From Hadoop 2 on a view of the array keeps it live. Hadoop 1 frees only
  the byte array.
- No buffer in a map-only job, and none on the heap with the native collector: Hadoop allocates none there.
- rObj(setup) and rObj(map) last to the end of the map: The paper's own life cycles keep rObj(setup) through
  `map()`, and a static field outlives both.
- The last spill is what remains: `mapOutRecs % spillRecords` is 0 when it is full.
- The combiner joins a merge only from `minspills` on: That is Hadoop's rule, and a single spill is only
  renamed.
- Sizes times percentages are 32-bit floats: Hadoop's are, and its logged limits then agree to the byte.
- H is not `-Xmx`: Serial, Parallel and CMS leave out a survivor space.
- L is at most 70% of 2 GiB by default in Hadoop 1: Its base is an `int`.
- The shuffle can pass L by one segment from Hadoop 2 on: A fetcher waits only once the limit is already
  passed. With memory-to-memory merging, the bound doubles.
- Segments above S are not resident: They go straight to disk.
- The shuffle's resident figure is an upper bound: How near a reducer comes depends on whether fetching
  outruns merging.
- `MergeTimes` rounds down: What is left when the shuffle ends is not combined. The paper also counts it twice
  in `reduceInRecs`.
- From Hadoop 2 on, only an old-API combiner runs in the shuffle: The merge manager reads only
  `mapred.combiner.class`.
- Segments can stay for `reduce()` with no `reduceBuffer`: With `io.sort.factor` files on disk, they feed the
  last merge pass from memory.
- `region padding`: G1, ZGC and Shenandoah give a large array whole regions.
- Lasting user objects and segments count as Old, and Old's overflow as New: They are promoted in the end, and
  L can exceed Old.
- Peak follows eden: The paper's peak assumes that nothing is collected, so it is the whole heap for most
  tasks.

Where a task's jars give its release, two differences within Hadoop 2 count: `resource.memory-mb` sets the
container from 2.10, and up to 2.6.0 and in 2.7.0 and 2.7.1 the shuffle takes its share of at most 2 GiB. The
scheduler's settings count only where a file other than `yarn-default.xml` set them.

Hadoop 1 and 2 follow their source code, and are tested against the limits that real tasks logged. Their
`framework` term is Hadoop 3's.
"""
