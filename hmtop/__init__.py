"""top for the memory of Hadoop tasks.

The supported Python API is what `hmtop.api` and `hmtop.vmstream` list in `__all__`. The rest is internal.
"""

__version__ = "0.1.0"
