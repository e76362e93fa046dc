"""A job's user-object terms, as `hmtop fit` learns them."""

from msgspec import Struct


class Profile(Struct, frozen=True):
    job_name: str = "*"
