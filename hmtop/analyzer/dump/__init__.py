"""Heap dumps. The library in adapters/hprof does the work that grows with the number of objects.

A dump that was cut short gives what it has. Its stacks' variables are usually lost, so what only they held is
put down to the missing part.
"""
