"""Colours that follow napari's theme. The accents are Okabe and Ito's, which colour-blind readers tell apart."""

from dataclasses import dataclass

import numpy as np
from napari.utils.colormaps import ensure_colormap
from napari.utils.theme import get_theme


@dataclass(frozen=True)
class Colours:
    """Hex colours by role. `primary` draws what was measured or predicted, `secondary` what it is compared with."""

    background: str
    text: str
    faint: str
    primary: str
    secondary: str
    good: str
    bad: str
    extra: str


def colours_of(theme_name: str) -> Colours:
    theme = get_theme(theme_name)
    background, text = theme.background.as_hex(), theme.text.as_hex()
    if theme.type == "dark":
        return Colours(background, text, "#9aa1ab", "#56b4e9", "#e69f00", "#1fbf92", "#ff7f45", "#cc79a7")
    return Colours(background, text, "#63666b", "#0072b2", "#b07200", "#007d5b", "#c24a00", "#a8487f")


def colours_along(colormap: str, count: int) -> list[str]:
    """Hex colours at even steps from one end of a colormap to the other."""
    colours = ensure_colormap(colormap).map(np.linspace(0, 1, count))
    return ["#" + bytes(np.uint8(np.round(255 * colour[:3]))).hex() for colour in colours]
