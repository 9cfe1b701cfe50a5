"""One look for all figures, and labels that show a token as it is."""

from dataclasses import dataclass

import matplotlib as mpl
from cycler import cycler
from matplotlib.colors import to_hex, to_rgb

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000"]
_SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}


@dataclass(frozen=True)
class Tone:
    hue: str
    edge: str
    ink: str  # dark enough to read on white

    def tint(self, strength: float) -> str:
        share = 0.27 * strength
        red, green, blue = (1 - share + share * channel for channel in to_rgb(self.hue))
        return to_hex((red, green, blue))


# A colour means the same in every diagram.
TONES = {
    "plain": Tone("#FFFFFF", "#555555", "#1A1A1A"),  # a step, or an operation
    "grey": Tone("#999999", "#999999", "#5F5F5F"),  # what is given, old or unused
    "blue": Tone("#1E90D6", "#0072B2", "#005C91"),  # values that flow forwards
    "green": Tone("#009E73", "#009E73", "#007554"),  # what is learned or stored
    "orange": Tone("#F5A300", "#D18F00", "#A05F00"),  # the thing to look at: new, or chosen
    "purple": Tone("#C455A0", "#B5608F", "#963D78"),  # gradients, or a second thing to compare
    "red": Tone("#E8401A", "#D0431B", "#B5340F"),  # what is cut or wrong
    "faint": Tone("#FFFFFF", "#D5D5D5", "#CCCCCC"),  # guide lines, and empty places
    "white": Tone("#FFFFFF", "#FFFFFF", "#FFFFFF"),  # room that is left blank
}


def use_style() -> None:
    """Give every later matplotlib figure the book's size and colours."""
    mpl.rc("figure", figsize=(7, 3.2), dpi=100)
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("axes", prop_cycle=cycler(color=COLOURS), titlesize=11)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("legend", frameon=False)


def visible(text: str) -> str:
    """`text` with signs for its spaces and newlines. In a plot, pass `parse_math=False` too."""
    return "".join(_SIGNS.get(c, c if c.isprintable() else repr(c)[1:-1]) for c in text)
