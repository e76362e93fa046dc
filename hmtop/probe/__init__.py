"""Watches a JVM's Python processes from outside, through /proc. Nothing is loaded into them.

hmtop imports it on a node. The plugin's jar carries it, and runs it with the job's own Python. So it keeps to
the standard library and the syntax of Python 3.6, and its imports are relative.
"""

BARE = 128 << 20
"""About what an interpreter holds with pyspark, pandas and Arrow."""
