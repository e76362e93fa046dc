"""Readings, class histograms and heap dumps through JMX.

source -> link (a thread a JVM) -> connection -> bridge -> child (a process) -> beans (JPype) -> agent
"""

from hmtop.sources.jmx.source import JmxSource

__all__ = ["JmxSource"]
