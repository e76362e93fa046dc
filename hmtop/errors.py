"""The exceptions that reach users as a message instead of a traceback."""

from hmtop.redaction import redact


class HmtopError(Exception):
    """Bad input or a missing prerequisite: what it concerns (a file, a flag), the cause and the remedy."""

    def __init__(self, where: object, cause: str, remedy: str) -> None:
        self.where, self.cause, self.remedy = redact(str(where)), redact(cause), remedy
        super().__init__(f"{self.where}: {self.cause}. {remedy}.")


class UnreachableError(HmtopError):
    """Nothing usable answers at this address, whatever is asked."""


class EmptyError(HmtopError):
    """A location exists, and holds no file."""
