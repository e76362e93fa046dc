"""The one thread that asks the feed for frames."""

import threading
from collections.abc import Callable

from hmtop.ui.fetcher import Fetcher
from hmtop.ui.frame import Frame, Query

POLL_SECONDS = 0.2


class FrameThread:
    """Only the latest query is kept, so a slow feed skips frames and never builds a queue."""

    def __init__(
        self, fetcher: Fetcher, deliver: Callable[[Frame], object], fail: Callable[[Exception], object]
    ) -> None:
        self._fetcher, self._deliver, self._fail = fetcher, deliver, fail
        self._query = Query()
        self._wake = threading.Event()
        self._stopped = False
        # A daemon, so that a server that does not answer cannot hold up quitting.
        self._thread = threading.Thread(target=self._run, name="hmtop-frames", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def ask(self, query: Query) -> None:
        self._query = query
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def _run(self) -> None:
        while not self._stopped:
            self._wake.clear()
            try:
                frame = self._fetcher.fetch(self._query)
            except Exception as error:
                self._fail(error)
                return
            if frame and not self._stopped:
                self._deliver(frame)
            self._wake.wait(POLL_SECONDS)
