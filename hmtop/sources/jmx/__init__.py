"""Readings, class histograms and heap dumps through JMX.

source -> link (a thread a JVM) -> connection -> bridge -> child (a process) -> beans (JPype) -> agent

A snapshot goes through JMX too. If hmtop has no JDK, the task cannot run an agent, or its heap or container
is within 10% of full (counting the agent), the snapshot uses the attach socket instead, and lacks only the
direct buffers.

JPype runs in a child process, one for each user and host. Each JVM has a thread there. One that does not
answer in 5 s is reported and is not asked again until it has answered. If the child dies, it is started
again. In both cases the counters stand in meanwhile.

JMX remembers only each collector's last collection, and gives no causes.
"""

from hmtop.sources.jmx.source import JmxSource

__all__ = ["JmxSource"]
