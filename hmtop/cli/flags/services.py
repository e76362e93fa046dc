"""The YARN flags, as a live source or a service to ask. httpx is imported only if there is a service."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hmtop.errors import HmtopError
from hmtop.text import warn

if TYPE_CHECKING:
    from hmtop.sources.yarn.source import YarnSource
    from hmtop.system.yarn.addresses import Addresses
    from hmtop.system.yarn.service import Yarn


def yarn_source(options: Mapping[str, Any]) -> YarnSource | None:
    """None unless a ResourceManager is named, by --yarn or in HADOOP_CONF_DIR."""
    try:
        addresses = _addresses(options)
    except HmtopError as error:
        if options.get("yarn") or options.get("history_server"):
            raise
        # Nobody asked for YARN, so a broken site file must not keep them from watching.
        warn(f"going on without YARN: {error}")
        return None
    if not addresses or not addresses.managers:
        return None
    from hmtop.sources.yarn.source import YarnSource

    return YarnSource(_service(addresses, options))


def named_cluster(options: Mapping[str, Any]) -> Yarn:
    addresses = _addresses(options)
    if not addresses or not (addresses.managers or addresses.history):
        remedy = (
            "For Spark, give its history server's address or its event logs as well. "
            "For YARN, give --yarn URL or --history-server URL, or set HADOOP_CONF_DIR"
        )
        raise HmtopError("--job", "no cluster is named", remedy)
    return _service(addresses, options)


def _addresses(options: Mapping[str, Any]) -> Addresses | None:
    """An address on the command line may be another cluster's, so the site files then count for nothing."""
    manager, history = options.get("yarn"), options.get("history_server")
    folder = os.environ.get("HADOOP_CONF_DIR") or os.environ.get("YARN_CONF_DIR")
    off = manager is not None and manager.strip().lower() == "off"
    if not history and (off or not (manager or folder)):
        return None
    from hmtop.system.yarn.addresses import Addresses, configured, web_address

    if manager:
        found = Addresses(
            () if off else tuple(web_address(url, "--yarn", 8088) for url in manager.split(","))
        )
    else:
        found = configured(Path(folder)) if folder else Addresses()
    return Addresses(
        found.managers, web_address(history, "--history-server", 19888) if history else found.history
    )


def _service(addresses: Addresses, options: Mapping[str, Any]) -> Yarn:
    from hmtop.system.yarn.client import Client
    from hmtop.system.yarn.service import Yarn

    return Yarn(addresses, Client(options.get("ca_cert"), bool(options.get("kerberos"))))
