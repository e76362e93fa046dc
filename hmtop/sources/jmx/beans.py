"""One JMX connection, through JPype. Only the child imports this."""

import contextlib
from typing import Any

from jpype import JArray, JClass, JException, JLong, JObject, JString

from hmtop.sources.jmx.messages import Endpoint, Identity, LastCollection, Pool, Reading, Tally

_PROPERTIES = ("sun.java.command", "java.version", "user.name")
_RUNTIME, _THREADING = "java.lang:type=Runtime", "java.lang:type=Threading"
_MAX_BEANS = 32
_TRIES = 3


class Beans:
    def __init__(self, endpoint: Endpoint) -> None:
        options = JClass("java.util.HashMap")()
        options.put("jmx.remote.x.client.connection.check.period", JLong(0))
        if endpoint.login:
            options.put("jmx.remote.credentials", JArray(JString)(endpoint.login))
        server = JObject(_stub(endpoint), "javax.management.remote.rmi.RMIServer")
        self._connector = JClass("javax.management.remote.rmi.RMIConnector")(server, options)
        self._connector.connect()
        self._server = self._connector.getMBeanServerConnection()
        self._pools = {
            name: bean
            for name, bean in self._find("java.lang:type=MemoryPool,*").items()
            if name == "Metaspace" or self._get(bean, "Type") == "HEAP"
        }
        self._collectors = self._find("java.lang:type=GarbageCollector,*")
        self._direct = self._find("java.nio:type=BufferPool,*").get("direct")

    def close(self) -> None:
        with contextlib.suppress(JException):
            self._connector.close()

    def read(self) -> Reading:
        """Each attribute is a call of its own, so a collection between two of them means reading again."""
        tallies = self._tallies({})
        for _ in range(_TRIES):
            pools = {name: _pool(self._get(bean, "Usage")) for name, bean in self._pools.items()}
            uptime = int(self._get(_RUNTIME, "Uptime")) / 1000
            before, tallies = tallies, self._tallies(tallies)
            if tallies == before:
                break
        direct = int(self._get(self._direct, "MemoryUsed")) if self._direct else None
        # If it never settled, the earlier tallies are the safe ones: the pools are never older than they.
        return Reading(uptime, pools, before, direct, int(self._get(_THREADING, "ThreadCount")))

    def identify(self) -> Identity:
        table = self._get(_RUNTIME, "SystemProperties")
        rows = {key: table.get(JArray(JObject)([key])) for key in _PROPERTIES}
        system = "java.lang:type=OperatingSystem"
        return Identity(
            str(self._get(_RUNTIME, "Name")),
            int(self._get(_RUNTIME, "StartTime")) / 1000,
            [str(argument) for argument in self._get(_RUNTIME, "InputArguments")],
            {key: str(row.get("value")) for key, row in rows.items() if row is not None},
            int(self._get(system, "AvailableProcessors")),
            int(self._get(system, "TotalPhysicalMemorySize")),
        )

    def thread_names(self) -> tuple[str, ...]:
        """Without stacks, which would pause the JVM."""
        threads = self._invoke(_THREADING, "getThreadInfo", self._get(_THREADING, "AllThreadIds"), "[J")
        return tuple(str(thread.get("threadName")) for thread in threads if thread is not None)

    def diagnose(self, operation: str, *arguments: str) -> str:
        bean = "com.sun.management:type=DiagnosticCommand"
        return str(self._invoke(bean, operation, JArray(JString)(arguments), "[Ljava.lang.String;"))

    def _tallies(self, known: dict[str, Tally]) -> dict[str, Tally]:
        tallies = {}
        for name, bean in self._collectors.items():
            if name in known and known[name].count == self._get(bean, "CollectionCount"):
                tallies[name] = known[name]
                continue
            names = JArray(JString)(["CollectionCount", "CollectionTime", "LastGcInfo"])
            count, millis, last = (item.getValue() for item in self._server.getAttributes(bean, names))
            tallies[name] = Tally(int(count), int(millis) / 1000, self._last(last))
        return tallies

    def _last(self, info: Any) -> LastCollection | None:
        if info is None:
            return None
        before, after = (
            {
                str(row.get("key")): _pool(row.get("value"))
                for row in info.get(table).values()
                if str(row.get("key")) in self._pools
            }
            for table in ("memoryUsageBeforeGc", "memoryUsageAfterGc")
        )
        ended, took = int(info.get("endTime")) / 1000, int(info.get("duration")) / 1000
        return LastCollection(int(info.get("id")), ended, took, before, after)

    def _find(self, pattern: str) -> dict[str, Any]:
        beans = list(self._server.queryNames(_name(pattern), None))[:_MAX_BEANS]
        return {str(bean.getKeyProperty("name")): bean for bean in beans}

    def _get(self, bean: Any, attribute: str) -> Any:
        return self._server.getAttribute(_name(bean), attribute)

    def _invoke(self, bean: str, operation: str, argument: Any, signature: str) -> Any:
        arguments = JArray(JObject)(1)
        arguments[0] = argument
        return self._server.invoke(_name(bean), operation, arguments, JArray(JString)([signature]))


def _stub(endpoint: Endpoint) -> Any:
    if endpoint.stub:
        data = JClass("java.io.ByteArrayInputStream")(endpoint.stub)
        return JClass("java.io.ObjectInputStream")(data).readObject()
    # Not through JNDI, which would follow a reference to wherever the agent pointed it.
    # PinnedSockets supplies the host.
    return JClass("java.rmi.registry.LocateRegistry").getRegistry("127.0.0.1", endpoint.port).lookup("jmxrmi")


def _name(bean: Any) -> Any:
    return JClass("javax.management.ObjectName")(bean) if isinstance(bean, str) else bean


def _pool(usage: Any) -> Pool:
    limit = int(usage.get("max"))
    return Pool(int(usage.get("used")), int(usage.get("committed")), limit if limit > 0 else None)
