"""The immutable records that everything else exchanges, and that traces store.

They are observations, never conclusions. Sizes are bytes, `t` is UTC in epoch seconds, other times are
seconds, and None is a missing reading. Field names are the trace format: add optional ones, rename none.
"""

from hmtop.events.bench import SortEvent
from hmtop.events.contents import HeapSnapshot
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import WatchEvent
from hmtop.events.python import PythonGrowth
from hmtop.events.stages import StageEvent

Event = WatchEvent | HeapSnapshot | HolderSurvey | SortEvent | StageEvent | PythonGrowth
