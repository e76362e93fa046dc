"""What is observed of the Python processes beside a JVM. It has names from their code, and no value."""

from typing import Annotated

from msgspec import Meta

from hmtop.events.base import Amount, JvmRecord


class PythonGrowth(JvmRecord, frozen=True, tag="python"):
    """The largest rise so far of one Python process. It is sent again, whole, when more becomes known."""

    peak: Amount
    """The process's PSS."""
    rise: Amount = 0
    """Of that, what lies above the interpreter and its usual libraries."""
    site: Annotated[str, Meta(max_length=200)] = ""
    """The user's line at which most of it was taken, such as `normalise at job.py:17`."""
    driver: bool = False
    workers: Amount = 0
    alike: Amount = 0
    """The workers that held over half as much, this one included."""
    given: str = ""
    """What Spark passed to the function, where its stack shows that: `groups` or `batches`."""
    ended: str = ""
    """`freed` or `exited`."""
    grown: Amount = 0
    """The part of the rise during which its stack was read. The next four are parts of this."""
    loaded: Amount = 0
    """While it read a file, a module or a broadcast."""
    in_spark: Amount = 0
    """While none of the user's code ran."""
    pulled: Amount = 0
    """While the user's code ran and input still arrived."""
    largest_call: Amount = 0
    calls: Amount = 0
    """Of the user's function, those in which it was seen to rise."""
    kept: Amount = 0
    """Later calls in which it stayed, up to a few."""
    received: Amount = 0
    sent: Amount = 0
    """Bytes of input while it rose, and of output until it was freed."""
