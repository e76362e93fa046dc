"""Which service to ask: the active ResourceManager, or this node's NodeManager."""

import re
from typing import Any

from hmtop.errors import HmtopError, UnreachableError
from hmtop.system.yarn import replies
from hmtop.system.yarn.addresses import Addresses, web_address
from hmtop.system.yarn.client import Client, NotFoundError

_CONTAINER = r"container_(?:e\d+_)?(\d+_\d+)_(\d+)_\d+"


class NotRunningError(HmtopError):
    """The job waits for its master, or has ended and its history is not there yet."""


class Yarn:
    def __init__(self, addresses: Addresses, client: Client) -> None:
        self.managers = list(addresses.managers)
        self.history = addresses.history
        self.client = client
        self._node: str | None = None

    def check(self) -> None:
        """Raises unless a ResourceManager answers."""
        try:
            found = self.manager("/ws/v1/cluster/info")
        except NotFoundError:
            found = None
        if not replies.part(found, "clusterInfo"):
            raise UnreachableError(
                self.managers[0], "not a ResourceManager", "Give the address of its web page"
            )

    def container(self, container_id: str) -> replies.Fields:
        """What this node's NodeManager says of it. Empty once it has forgotten it."""
        try:
            self._node = self._node or self._node_of(container_id)
            if not self._node:
                return {}
            return replies.part(
                self.client.get(self._node, f"/ws/v1/node/containers/{container_id}"), "container"
            )
        except NotFoundError:
            return {}

    def close(self) -> None:
        self.client.close()

    def manager(self, path: str) -> Any:
        """One that does not answer goes to the back of the list."""
        *others, last = self.managers
        for manager in others:
            try:
                return self.client.get(manager, path)
            except UnreachableError:
                self.managers = [*(other for other in self.managers if other != manager), manager]
        return self.client.get(last, path)

    def _node_of(self, container_id: str) -> str | None:
        """The ResourceManager says, from 2.8 on. All of a node's containers share the answer."""
        match = re.fullmatch(_CONTAINER, container_id, re.ASCII)
        if not match or not self.managers:
            return None
        application, attempt = f"application_{match[1]}", f"appattempt_{match[1]}_{int(match[2]):06}"
        reply = self.manager(
            f"/ws/v1/cluster/apps/{application}/appattempts/{attempt}/containers/{container_id}"
        )
        address = replies.text(replies.part(reply, "container") or replies.part(reply), "nodeHttpAddress")
        scheme = self.managers[0].partition(":")[0]
        return web_address(address, "the NodeManager's address", 8042, scheme) if address else None
