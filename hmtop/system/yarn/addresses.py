"""Where the services are: as typed, or from the site files. Free of httpx, which most runs never need."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.formats import jobxml
from hmtop.formats.settings import load_file
from hmtop.inputs.location import one_file

_SITE_FILES = ("core-site.xml", "yarn-site.xml", "mapred-site.xml")
_RM = "yarn.resourcemanager"
_ANY_HOST = "0.0.0.0"
# What a browser shows after the service's own address, which may have a gateway's prefix before it.
_PAGES = r"/(?:cluster|proxy|ui2|jobhistory|ws/v1)(?:/.*)?$"


class Addresses(Struct, frozen=True):
    managers: tuple[str, ...] = ()
    """Several where the ResourceManager has standbys."""
    history: str | None = None


def web_address(text: str, where: object, port: int, scheme: str = "http") -> str:
    """`port` is for a bare host name. The text is never echoed, as it may hold a password."""
    text = text.strip()
    bare = "://" not in text
    try:
        url = urlsplit(f"{scheme}://{text}" if bare else text)
        host, stated = url.hostname or "", url.port
    except ValueError as error:
        raise _not_an_address(where, port) from error
    well_formed = re.fullmatch(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-f]*:[\da-f:.]+", host, re.ASCII)
    if url.scheme not in ("http", "https") or not well_formed or not re.fullmatch(r"[!-~]*", url.path):
        raise _not_an_address(where, port)
    if url.username:
        raise HmtopError(where, "holds a user name", "Leave it out, and use --kerberos to authenticate")
    host = "localhost" if host == _ANY_HOST else f"[{host}]" if ":" in host else host
    suffix = f":{stated or port}" if stated or bare else ""
    return f"{url.scheme}://{host}{suffix}{re.sub(_PAGES, '', url.path).rstrip('/')}"


def _not_an_address(where: object, port: int) -> HmtopError:
    return HmtopError(where, "not a web address", f"Write it like http://host:{port}")


def configured(folder: Path) -> Addresses:
    """From a HADOOP_CONF_DIR. One that describes no YARN cluster gives no address."""
    site = jobxml.Configuration()
    for path in filter(Path.is_file, (folder / name for name in _SITE_FILES)):
        load_file(site, one_file(path))
    secure = _setting(site, "yarn.http.policy").upper() == "HTTPS_ONLY"
    standbys = _setting(site, f"{_RM}.ha.enabled").lower() == "true"
    ids = _setting(site, f"{_RM}.ha.rm-ids").split(",") if standbys else []
    suffixes = [f".{name.strip()}" for name in ids if name.strip()] or [""]
    managers = (_manager(site, suffix, secure, folder) for suffix in suffixes)
    return Addresses(tuple(filter(None, managers)), _history(site, folder))


def _setting(site: jobxml.Configuration, name: str) -> str:
    return (site.value(name) or "").strip()


def _manager(site: jobxml.Configuration, suffix: str, secure: bool, folder: Path) -> str | None:
    key = f"{_RM}.webapp.{'https.' if secure else ''}address{suffix}"
    address = _setting(site, key) or _setting(site, f"{_RM}.hostname{suffix}")
    if not address and not suffix and _setting(site, "mapreduce.framework.name") == "yarn":
        # Hadoop's default is the node itself, but the host of the RPC address is the better guess.
        address = _setting(site, f"{_RM}.address").rpartition(":")[0] or _ANY_HOST
    if not address:
        return None
    return web_address(address, f"{folder}: {key}", 8090 if secure else 8088, "https" if secure else "http")


def _history(site: jobxml.Configuration, folder: Path) -> str | None:
    secure = _setting(site, "mapreduce.jobhistory.http.policy").upper() == "HTTPS_ONLY"
    key = f"mapreduce.jobhistory.webapp.{'https.' if secure else ''}address"
    address = _setting(site, key)
    if not address:
        return None
    return web_address(address, f"{folder}: {key}", 19890 if secure else 19888, "https" if secure else "http")
