"""The demo presses `o` for the user, on its own leaking tasks and no others."""

import contextlib
import threading
from collections.abc import Iterator

from hmtop.demo.cluster import Cluster
from hmtop.errors import HmtopError
from hmtop.feeds.live import LiveFeed
from hmtop.model.views import TaskView

_POLL = 1.0


@contextlib.contextmanager
def naming_holders(cluster: Cluster, feed: LiveFeed) -> Iterator[None]:
    """Leaving the feed stops a search that is under way."""
    stop, tried = threading.Event(), set[str]()

    def is_leaking(task: TaskView) -> bool:
        is_ours = task.job_id is not None and cluster.logs(task.job_id).is_dir()
        return is_ours and task.state == "running" and task.job_name == "leak" and bool(task.alerts)

    def keep_looking() -> None:
        while not stop.wait(_POLL):
            for jvm in {task.jvm for task in feed.snapshot(None).tasks if is_leaking(task)} - tried:
                tried.add(jvm)
                with contextlib.suppress(HmtopError):  # it may have died of its leak meanwhile
                    feed.find_holders(jvm)

    threading.Thread(target=keep_looking, name="demo-holders", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
