"""Heap dumps. The library in adapters/hprof does the work that grows with the number of objects."""
