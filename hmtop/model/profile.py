"""A job's user-object terms, as `hmtop fit` learns them. Field names are the profile format."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta, Struct

Bytes = Annotated[int, Meta(ge=0, le=2**50)]
Rate = Annotated[float, Meta(ge=0, le=2**40)]


class FitQuality(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tasks: int = 0
    tobj_error: float | None = None
    """The largest miss on any fitted task, as a share of what it allocated."""
    robj_error: int | None = None
    """The largest miss on any fitted task, in bytes."""
    notes: tuple[str, ...] = ()


class Terms(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One user method's objects, in bytes."""

    robj_fixed: Bytes = 0
    robj_per_input_record: Rate = 0.0
    tobj_fixed: Bytes = 0
    tobj_per_input_record: Rate | None = None
    """None: allocation is unknown."""
    tobj_per_output_record: Rate = 0.0
    input_records: Bytes = 0
    """The most that a fitted task read. It stands in for an input of unknown size."""
    bytes_per_input_record: Rate | None = None
    outputs_per_input: Rate = 1.0
    fit: FitQuality = FitQuality()

    def robj(self, records: int | None) -> int:
        """At the end of the method's input."""
        records = self.input_records if records is None else records
        return self.robj_fixed + int(self.robj_per_input_record * records)

    def tobj(self, records: int | None, outputs: int | None) -> int | None:
        if self.tobj_per_input_record is None or records is None:
            return None
        made = records * self.outputs_per_input if outputs is None else outputs
        return self.tobj_fixed + int(
            self.tobj_per_input_record * records + self.tobj_per_output_record * made
        )

    def records_in(self, nbytes: int | None) -> int | None:
        if nbytes is None or not self.bytes_per_input_record:
            return None
        return int(min(nbytes / self.bytes_per_input_record, 2**50))


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    job_name: str = "*"
    """A shell pattern."""
    classes: dict[str, str] = {}
    """The job's own, by their parts in it."""
    methods: dict[str, Terms] = {}
    name: str = ""
    """The file it came from. Like `named`, it is not saved."""
    named: bool = False
    """The user named this very file, so it applies whatever the job is called."""

    def terms(self, method: str) -> Terms:
        return self.methods.get(method, _UNKNOWN)


_UNKNOWN = Terms()


def matching(profiles: Iterable[Profile], job_name: str, classes: Mapping[str, str]) -> Profile | None:
    """The profile that names the job most closely. A class that is not known rules nothing out."""

    def fits(profile: Profile) -> bool:
        same_classes = all(classes.get(role, name) == name for role, name in profile.classes.items())
        return same_classes and (profile.named or fnmatchcase(job_name, profile.job_name))

    return max(
        filter(fits, profiles),
        key=lambda profile: (len(profile.job_name.replace("*", "")), len(profile.classes)),
        default=None,
    )
