"""The one exception that reaches users as a message instead of a traceback."""


class HmtopError(Exception):
    """Bad input or a missing prerequisite: what it concerns (a file, a flag), the cause and the remedy."""

    def __init__(self, where: object, cause: str, remedy: str) -> None:
        super().__init__(f"{where}: {cause}. {remedy}.")
        self.where = str(where)
        self.cause = cause
        self.remedy = remedy
