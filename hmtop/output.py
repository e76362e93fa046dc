"""An output file that appears whole or not at all."""

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from hmtop.errors import HmtopError
from hmtop.text import size


def write_whole(path: Path, data: bytes) -> None:
    with whole_file(path, len(data)) as file:
        file.write(data)


@contextlib.contextmanager
def whole_file(path: Path, nbytes: int) -> Iterator[BinaryIO]:
    """Replaces `path` if the block ends well. A pipe or a device can only be written to."""
    try:
        is_special = path.exists() and not path.is_file()
        with path.open("wb") if is_special else _replacing(Path(os.path.realpath(path)), nbytes) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = (
            f"Write it where there is room for {size(nbytes)}"
            if is_full
            else "Name a file in a writable folder"
        )
        raise HmtopError(path, error.strerror or str(error), remedy) from error


@contextlib.contextmanager
def _replacing(path: Path, nbytes: int) -> Iterator[BinaryIO]:
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    disk = shutil.disk_usage(path.parent)
    if disk.total and disk.free < nbytes:  # better now than after the sort
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    draft = path.with_name(f".hmtop-{os.urandom(8).hex()}")
    try:
        with _open_draft(draft) as file:
            if path.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())  # the file that it replaces may be the input
            if not draft.exists():
                # With a folder's descriptor Python calls linkat, which follows the link in /proc.
                os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open_draft(draft: Path) -> BinaryIO:
    """Nameless where the file system allows, so that not even SIGKILL leaves anything behind."""
    try:
        return os.fdopen(os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    except (OSError, AttributeError):  # only Linux has the flag
        return draft.open("xb")
