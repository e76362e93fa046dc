"""Which service to ask: the active ResourceManager, a running job's master, or the history server."""

import re
from contextlib import suppress
from typing import Any

from hmtop.errors import HmtopError
from hmtop.sources.yarn import replies
from hmtop.sources.yarn.addresses import Addresses, web_address
from hmtop.sources.yarn.client import Client, NotFoundError, UnreachableError

_CONTAINER = r"container_(?:e\d+_)?(\d+_\d+)_(\d+)_\d+"


class NotRunningError(HmtopError):
    """The job waits for its master, or has ended and its history is not there yet."""


class Yarn:
    def __init__(self, addresses: Addresses, client: Client) -> None:
        self._managers = list(addresses.managers)
        self._history = addresses.history
        self._client = client
        self._node: str | None = None
        self._finished = ""
        """The job last found on the history server."""

    def check(self) -> None:
        """Raises unless a ResourceManager answers."""
        try:
            found = self._manager("/ws/v1/cluster/info")
        except NotFoundError:
            found = None
        if not replies.part(found, "clusterInfo"):
            raise UnreachableError(
                self._managers[0], "not a ResourceManager", "Give the address of its web page"
            )

    def job(self, job_id: str, path: str = "") -> Any:
        """A page under /jobs/JOB, which masters and the history server have alike."""
        if self._managers and job_id != self._finished:
            application = job_id.replace("job_", "application_")
            try:
                return self._manager(f"/proxy/{application}/ws/v1/mapreduce/jobs/{job_id}{path}")
            except NotFoundError as error:
                self._follow(job_id, error.moved_to)
            except UnreachableError:
                with suppress(HmtopError):  # the history server may still be up, and the job over
                    return self._from_history(job_id, path)
                raise
        return self._from_history(job_id, path)

    def container(self, container_id: str) -> replies.Fields:
        """What this node's NodeManager says of it. Empty once it has forgotten it."""
        try:
            self._node = self._node or self._node_of(container_id)
            if not self._node:
                return {}
            return replies.part(
                self._client.get(self._node, f"/ws/v1/node/containers/{container_id}"), "container"
            )
        except NotFoundError:
            return {}

    def close(self) -> None:
        self._client.close()

    def _manager(self, path: str) -> Any:
        """One that does not answer goes to the back of the list."""
        *others, last = self._managers
        for manager in others:
            try:
                return self._client.get(manager, path)
            except UnreachableError:
                self._managers = [*(other for other in self._managers if other != manager), manager]
        return self._client.get(last, path)

    def _follow(self, job_id: str, page: str | None) -> None:
        """The proxy sends a job without a master to its page on the history server, or else to its own."""
        if page and "/jobhistory/" in page:
            self._history = self._history or web_address(page, "the job's tracking URL", 19888)
        elif page and (state := self._unfinished_state(job_id)):
            raise NotRunningError(job_id, f"is {state} and has no master yet", "Try again once it runs")

    def _unfinished_state(self, job_id: str) -> str:
        reply = self._manager(f"/ws/v1/cluster/apps/{job_id.replace('job_', 'application_')}")
        state = replies.text(replies.part(reply, "app"), "state")
        return state if state in ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED") else ""

    def _from_history(self, job_id: str, path: str) -> Any:
        if not self._history:
            remedy = "Check the ID, or name the history server with --history-server"
            raise NotRunningError(job_id, f"is not running on {self._managers[0]}", remedy)
        try:
            reply = self._client.get(self._history, f"/ws/v1/history/mapreduce/jobs/{job_id}{path}")
        except NotFoundError as error:
            remedy = "Check the ID. A job that has just ended takes a moment to appear"
            raise NotRunningError(
                job_id, f"is not running, and {self._history} has no history of it", remedy
            ) from error
        self._finished = job_id
        return reply

    def _node_of(self, container_id: str) -> str | None:
        """The ResourceManager says, from 2.8 on. All of a node's containers share the answer."""
        match = re.fullmatch(_CONTAINER, container_id, re.ASCII)
        if not match or not self._managers:
            return None
        application, attempt = f"application_{match[1]}", f"appattempt_{match[1]}_{int(match[2]):06}"
        reply = self._manager(
            f"/ws/v1/cluster/apps/{application}/appattempts/{attempt}/containers/{container_id}"
        )
        address = replies.text(replies.part(reply, "container") or replies.part(reply), "nodeHttpAddress")
        scheme = self._managers[0].partition(":")[0]
        return web_address(address, "the NodeManager's address", 8042, scheme) if address else None
