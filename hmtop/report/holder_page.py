"""Holders as HTML: a tree that opens with no script."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files

from hmtop import __version__
from hmtop.analyzer import captions
from hmtop.analyzer.holders import wording
from hmtop.analyzer.holders.wording import TreeLine
from hmtop.events.holders import HolderSurvey
from hmtop.model.culprit import culprit
from hmtop.model.parts import Part
from hmtop.text import printable, size

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def holder_page(
    title: str,
    opening: Sequence[str],
    survey: HolderSurvey,
    failure: Sequence[str] = (),
    parts: Sequence[Part] = (),
) -> str:
    style = "".join(
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "holders.css")
    )
    lines = [
        "<!doctype html><html lang=en><meta charset=utf-8>",
        f'<meta http-equiv=Content-Security-Policy content="{_POLICY}">',
        '<meta name=viewport content="width=device-width">',
        f"<title>hmtop: {_text(title)}</title><style>{style}</style><h1>{_text(title)}</h1>",
        *(f"<p>{_text(line)}</p>" for line in opening),
        *_tree(survey),
        *(["<h2>Failure</h2><pre>", *map(_text, failure), "</pre>"] if failure else []),
        *(_parts(parts) if parts else ()),
        f"<footer>No object is counted under two holders. Written by hmtop {__version__}.</footer></html>\n",
    ]
    return "\n".join(lines)


def _tree(survey: HolderSurvey) -> Iterator[str]:
    named = culprit(survey)
    yield f"<h2>Holders <small>by {'retained size' if survey.samples is None else 'samples'}</small></h2>"
    for holder, node in zip(survey.holders, wording.tree_lines(survey), strict=True):
        yield f"<div class='holder{' culprit' * (holder is named)}'>"
        yield from _node(node, 0, holder is named)
        yield "</div>"


def _node(node: TreeLine, depth: int, is_open: bool) -> Iterator[str]:
    share = "" if node.share is None else f"{node.share:.0%}"
    bar = (
        "<span></span>"
        if node.share is None
        else f"<span class=bar><i style='width:{node.share:.1%}'></i></span>"
    )
    name = f"<span class=name style='margin-left:{1.2 * depth:.1f}em'><b>{_text(node.name)}</b>"
    figures = f"<span>{node.amount}</span><span>{share}</span>{bar}"
    row = f"{figures}{name} <small>{_text(node.detail)}</small></span>"
    if not node.children:
        yield f"<div class=node>{row}</div>"
        return
    yield f"<details{' open' * is_open}><summary class=node>{row}</summary>"
    for inner in node.children:
        yield from _node(inner, depth + 1, is_open)
    yield "</details>"


def _parts(parts: Sequence[Part]) -> Iterator[str]:
    yield "<h2>Beside the model</h2><table><tr><th>PART<th>FOUND<th>PREDICTED"
    for part in parts:
        yield f"<tr><td>{_text(part.label)}<td>{captions.amount(part)}<td>{size(part.predicted)}"
    yield "</table>"


def _text(outside: str) -> str:
    return escape(printable(outside))
