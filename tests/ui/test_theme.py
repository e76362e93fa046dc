import pytest
from rich.style import Style

from hmtop.ui.theme import DARK, LIGHT, ink_style, preferred


def luminance(colour):
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in colour.triplet.normalized
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("dark", [True, False])
def test_text_has_the_contrast_that_wcag_asks_for(dark):
    words = [
        f"{ink} {ground}"
        for ink in ("text", "dim", "accent", "good", "warn", "bad")
        for ground in ("page", "bar", "selected")
    ]
    labels = [
        f"{ink} page" for ink in ("used", "committed", "resident", "peak", "live", "tolerance", "limit")
    ]
    weak = {}
    for inks in words + labels:
        style = ink_style(inks, dark, Style())
        low, high = sorted(luminance(colour) + 0.05 for colour in (style.color, style.bgcolor))
        if high / low < 4.5:
            weak[inks] = round(high / low, 1)
    assert weak == {}


@pytest.mark.parametrize(
    ("environment", "theme"),
    [
        ({}, DARK),
        ({"COLORFGBG": "0;default;15"}, LIGHT),
        ({"HMTOP_THEME": "Light"}, LIGHT),
        ({"HMTOP_THEME": "dark", "COLORFGBG": "0;15"}, DARK),
    ],
)
def test_the_first_theme_follows_the_environment(environment, theme):
    assert preferred(environment) is theme
