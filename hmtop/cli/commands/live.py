"""`hmtop` with no command, and the wiring that the commands which watch a node share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hmtop.cli.flags.options import assumptions_from, watch_from
from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.sources.node import Node

if TYPE_CHECKING:
    from hmtop.engines.remote import Remote
    from hmtop.sources.node import ExtraSource


def _yarn(options: dict[str, Any]) -> ExtraSource | None:
    if "yarn" not in options or options.get("spark") is not None:
        return None
    from hmtop.cli.flags.services import yarn_source

    return yarn_source(options)


def _remote(options: dict[str, Any], awaited: bool = False, once: bool = False) -> Remote | None:
    if options.get("spark") is None:
        return None
    from hmtop.system.yarn.client import Client

    if any(options[name] for name in ("pids", "everything", "jmx")) or options["source"] != "auto":
        raise HmtopError("--spark", "it watches a whole application", "Drop --pid, --all, --jmx and --source")
    client = Client(options["ca_cert"], options["kerberos"])
    return registry.named("spark").remote(options["spark"], client, awaited, once)


def open_node(options: dict[str, Any], awaited: bool = False) -> Node:
    """`awaited`: a command is about to start what is to be watched."""
    return Node(watch_from(options), _yarn(options), _remote(options, awaited, once=not awaited))


def watch_live(**options: Any) -> None:
    from hmtop.ui.terminal import require_terminal

    assumptions = assumptions_from(options)
    require_terminal()
    if options["prometheus"] and options["spark"]:
        raise HmtopError("--spark", "it cannot go with --prometheus", "Give one of them")
    if options["prometheus"]:
        _watch_cluster(options)
        return
    if options["start"] or options["end"]:
        raise HmtopError(
            "--from and --to", "they need --prometheus", "For recordings, use `hmtop replay --since`"
        )
    from hmtop.feeds.live import LiveFeed

    with LiveFeed(watch_from(options), assumptions, _yarn(options), _remote(options)) as feed:
        from hmtop.ui.app import run_app  # slow, so sampling starts first

        run_app(feed, feed, assumptions)


def _watch_cluster(options: dict[str, Any]) -> None:
    from hmtop.cli.flags.times import parse_time
    from hmtop.feeds.cluster import ClusterFeed
    from hmtop.ui.app import run_app

    start = parse_time(options["start"], "--from") if options["start"] else None
    end = parse_time(options["end"], "--to") if options["end"] else None
    with ClusterFeed(options["prometheus"], start, end, options["ca_cert"]) as feed:
        run_app(feed)
