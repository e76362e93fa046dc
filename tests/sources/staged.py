"""A real JVM in a container's folder that the test writes, for staging faults."""

from xml.sax.saxutils import escape

from hmtop.monitor.monitor import Monitor
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from tests.jvms import wait_for

ATTEMPT = "attempt_1700000000000_0001_m_000003_0"


def job_xml(settings):
    properties = (
        f"<property><name>{k}</name><value>{escape(v)}</value></property>" for k, v in settings.items()
    )
    return f"<configuration>{''.join(properties)}</configuration>"


def start_task(jvms, folder, *flags, **options):
    return jvms.start(
        "-XX:+UseSerialGC",
        f"-Dyarn.app.container.log.dir={folder}",
        *flags,
        main="org.apache.hadoop.mapred.YarnChild",
        args=["127.0.0.1", "1", ATTEMPT, "2"],
        cwd=folder,
        **options,
    )


class Watcher(Node):
    """A node with a monitor behind it."""

    def __init__(self, *pids, **watch):
        super().__init__(Watch(pids=pids, interval=0.05, **watch))
        self.monitor = Monitor()
        self.events = []

    def tasks(self):
        events = self.poll()
        self.events += events
        self.monitor.feed_all(events)
        return self.monitor.snapshot().tasks

    def until(self, condition):
        return wait_for(lambda: next(filter(condition, self.tasks()), None))
