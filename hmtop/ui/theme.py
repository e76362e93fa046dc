"""The two themes, and the named inks that painted widgets draw with."""

from collections.abc import Mapping
from functools import lru_cache

from rich.style import Style
from textual.theme import Theme

# An ink's colour on dark and on light. The chart's lines differ in dash and label as well as in colour.
_COLOURS = {
    "text": ("#d8dee9", "#1f2430"),
    "dim": ("#8b95a7", "#5c6575"),
    "faint": ("#4a5365", "#aab1bd"),
    "accent": ("#6cb6ff", "#0a5cc2"),
    "good": ("#6fcf8b", "#17753a"),
    "warn": ("#f0c05a", "#8f5c00"),
    "bad": ("#ff7b72", "#c4232d"),
    "used": ("#6cb6ff", "#0a5cc2"),
    "committed": ("#6e7891", "#7d8696"),
    "resident": ("#f0c05a", "#a86400"),
    "peak": ("#c39bf5", "#7b3fc9"),
    "tolerance": ("#b08d42", "#b98a3c"),
    "limit": ("#a8625e", "#c4706f"),
    "live": ("#5fd7c0", "#00786a"),
}
_GROUNDS = {
    "page": ("#11151c", "#fcfcfd"),
    "bar": ("#1d232f", "#e9ecf1"),
    "shade": ("#293142", "#d9dee7"),
    "selected": ("#23395b", "#d3e4fb"),
}
_ATTRIBUTES = {"bold": Style(bold=True), "reverse": Style(reverse=True), "underline": Style(underline=True)}


def _theme(name: str, dark: bool) -> Theme:
    colour = {ink: pair[not dark] for ink, pair in (_COLOURS | _GROUNDS).items()}
    return Theme(
        name=name,
        dark=dark,
        primary=colour["accent"],
        secondary=colour["peak"],
        accent=colour["live"],
        success=colour["good"],
        warning=colour["warn"],
        error=colour["bad"],
        foreground=colour["text"],
        background=colour["page"],
        surface=colour["bar"],
        panel=colour["shade"],
    )


DARK = _theme("hmtop-dark", dark=True)
LIGHT = _theme("hmtop-light", dark=False)


def preferred(environment: Mapping[str, str]) -> Theme:
    """By HMTOP_THEME, or else by the background that some terminals report in COLORFGBG."""
    on_white = environment.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    choice = environment.get("HMTOP_THEME", "light" if on_white else "dark")
    return LIGHT if choice.strip().lower() == "light" else DARK


@lru_cache(maxsize=512)
def ink_style(inks: str, dark: bool) -> Style:
    """The style of ink names such as `bad bold selected`. Later names win."""
    style = Style()
    for name in inks.split():
        if name in _COLOURS:
            style += Style(color=_COLOURS[name][not dark])
        elif name in _GROUNDS:
            style += Style(bgcolor=_GROUNDS[name][not dark])
        else:
            style += _ATTRIBUTES[name]
    return style
