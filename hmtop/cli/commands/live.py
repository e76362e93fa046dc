"""`hmtop` with no command, and the wiring that the commands which watch a node share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hmtop.cli.flags.options import assumptions_from, watch_from
from hmtop.errors import HmtopError
from hmtop.sources.node import Node

if TYPE_CHECKING:
    from hmtop.sources.node import Companion


def _companion(options: dict[str, Any]) -> Companion | None:
    if "yarn" not in options:
        return None
    from hmtop.cli.flags.services import yarn_source

    return yarn_source(options)


def open_node(options: dict[str, Any]) -> Node:
    return Node(watch_from(options), _companion(options))


def watch_live(**options: Any) -> None:
    from hmtop.ui.terminal import require_terminal

    assumptions = assumptions_from(options)
    require_terminal()
    if options["prometheus"]:
        _watch_cluster(options)
        return
    if options["start"] or options["end"]:
        raise HmtopError(
            "--from and --to", "they need --prometheus", "For recordings, use `hmtop replay --since`"
        )
    from hmtop.feeds.live import LiveFeed

    with LiveFeed(watch_from(options), assumptions, _companion(options)) as feed:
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
