"""Files in S3, GCS, Azure and HDFS, through fsspec. Each SDK finds its credentials in its usual way."""

import logging
import posixpath
import re
from datetime import datetime
from functools import partial
from typing import Any

from hmtop.errors import HmtopError
from hmtop.inputs.source import Source, failure
from hmtop.redaction import redact
from hmtop.text import MIB

STORES = {
    **dict.fromkeys(("s3", "s3a", "s3n"), ("s3", "s3")),
    **dict.fromkeys(("gs", "gcs"), ("gs", "gcs")),
    **dict.fromkeys(("abfs", "abfss", "wasb", "wasbs", "az"), ("abfs", "azure")),
    "hdfs": ("hdfs", "hdfs"),
    "webhdfs": ("webhdfs", "webhdfs"),
}
"""For each scheme, fsspec's protocol and the pip extra that brings it."""
_OPTIONS: dict[str, dict[str, Any]] = {"abfs": {"anon": False}}
_BLOCK = 4 * MIB


def address_of(url: str) -> tuple[str, str]:
    """As fsspec writes it, and its extra."""
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in STORES:
        raise HmtopError(url, f"hmtop cannot read {scheme}://", f"Give a path, or one of {', '.join(STORES)}")
    protocol, extra = STORES[scheme.lower()]
    if protocol in ("s3", "gs") and re.match(r"[^/]*[:@]", rest):
        raise HmtopError(
            f"{scheme}://", "the address holds a login", "Give the keys as the store's SDK takes them"
        )
    return f"{protocol}://{rest}", extra


def files_at(url: str) -> list[Source]:
    """A file, the files under a folder, or those that a glob matches."""
    import fsspec

    address, extra = address_of(url)
    logging.getLogger().addHandler(logging.NullHandler())  # or the SDKs print tracebacks as they retry
    try:
        store, path = fsspec.url_to_fs(address, **_OPTIONS.get(address.partition(":")[0], {}))
        matches = store.glob(path, detail=True) if re.search(r"[*?\[]", path) else {path: store.info(path)}
        # The names keep the user's scheme and host.
        inner = re.sub(r"^\w+://[^/]*/?", "", url).rstrip("/")
        host, prefix = redact(url.rstrip("/").removesuffix(inner)), path.rstrip("/").removesuffix(inner)
        source = partial(_source, store, host.rstrip("/"), prefix)
        found = []
        for match, info in sorted(matches.items()):
            if info["type"] == "file":
                found.append(source(info))
                continue
            for key, each in sorted(store.find(match, detail=True).items()):
                if each["type"] == "file" and not key.endswith("/"):
                    found.append(source(each, root=source({"name": match}).name.rstrip("/")))
        return found
    except ImportError as error:
        remedy = f"Install it: pip install 'hmtop[{extra}]'"
        raise HmtopError(url, "this store needs an extra that is not installed", remedy) from error
    except FileNotFoundError as error:
        raise HmtopError(url, "no such file or folder in the store", "Check the address") from error
    except Exception as error:
        raise failure(url, error, remote=True) from error


def _source(store: Any, host: str, prefix: str, info: dict[str, Any], root: str = "") -> Source:
    path = info["name"]

    def beside(other: str) -> Source | None:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), other))
        with source.reading():
            return _source(store, host, prefix, store.info(target)) if store.isfile(target) else None

    written = next(filter(None, map(info.get, ("LastModified", "last_modified", "mtime"))), None)
    modified = written.timestamp() if isinstance(written, datetime) else written
    opener = partial(store.open, path, "rb", block_size=_BLOCK)
    name = f"{host}/{path.removeprefix(prefix).lstrip('/')}"
    source = Source(name, opener, info.get("size"), modified, beside, root, remote=True)
    return source
