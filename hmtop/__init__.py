"""top for the memory of Spark and Hadoop jobs.

The supported Python API is what `hmtop.api` and `hmtop.vmstream` list in `__all__`. The rest is internal.
"""

__version__ = "0.1.0"
