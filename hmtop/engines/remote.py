"""An application that is watched through one address, in place of this node."""

from typing import Protocol

from hmtop.events import Event


class Remote(Protocol):
    address: str
    ended: bool
    """`poll` has given its last events."""

    def poll(self) -> list[Event]:
        """Never blocks."""

    def preamble(self) -> list[Event]:
        """The events so far that a recording which starts now cannot do without."""

    def close(self) -> None: ...
