"""The native sort. docs/sort.md describes it."""

from hmtop.vmstream.sorting import allocate, sort

__all__ = ["allocate", "sort"]
