"""The native sort. docs/sort.md describes it."""

from hmtop.vmstream.sorting import allocate, argsort, sort

__all__ = ["allocate", "argsort", "sort"]
