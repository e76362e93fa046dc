"""The two themes, and the named inks that painted widgets draw with."""

from collections.abc import Mapping
from functools import lru_cache

from rich.style import Style
from textual.theme import Theme

# An ink's colour on dark and on light. The chart's lines differ in dash and label as well as in colour.
_COLOURS = {
    "text": ("#d8dee9", "#1f2430"),
    "dim": ("#97a1b3", "#565f6e"),
    "faint": ("#4a5365", "#aab1bd"),
    "accent": ("#6cb6ff", "#0a5cc2"),
    "good": ("#6fcf8b", "#17753a"),
    "warn": ("#f0c05a", "#875600"),
    "bad": ("#ff7b72", "#c4232d"),
    "used": ("#6cb6ff", "#0a5cc2"),
    "committed": ("#78829b", "#6a7383"),
    "resident": ("#f0c05a", "#a25f00"),
    "peak": ("#c39bf5", "#7b3fc9"),
    "tolerance": ("#b08d42", "#8d6e33"),
    "limit": ("#b56d68", "#ab5554"),
    "python": ("#f09bd0", "#b0307f"),
    "live": ("#5fd7c0", "#00786a"),
}
_GROUNDS = {
    "page": ("#11151c", "#fcfcfd"),
    "bar": ("#1d232f", "#e9ecf1"),
    "shade": ("#293142", "#d9dee7"),
    "selected": ("#1e3150", "#dbe9fc"),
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
def ink_style(inks: str, dark: bool, style: Style) -> Style:
    """`style` with ink names such as `bad bold selected` applied. Later names win."""
    for name in inks.split():
        if name in _COLOURS:
            style += Style(color=_COLOURS[name][not dark])
        elif name in _GROUNDS:
            style += Style(bgcolor=_GROUNDS[name][not dark])
        else:
            style += _ATTRIBUTES[name]
    return style
