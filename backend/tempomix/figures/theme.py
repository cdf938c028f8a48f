"""What all figures share. A figure is a plain dict that holds NumPy arrays.

Plotly's own classes would spend longer validating a figure than the browser takes to draw it.
The tests validate every figure, and `plotly.graph_objects.Figure(figure)` shows one in a notebook.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

Figure = dict[str, Any]
Trace = dict[str, Any]

INK = "#1b2733"
MUTED = "#5d6a77"
GRID = "#eef1f4"
AXIS = "#9aa6b2"
UNASSIGNED = "#9aa6b2"
ACCENT = "#1f5a88"
WARNING = "#b3261e"

DASHES = ("solid", "6px,3px", "2px,2px", "8px,3px,2px,3px", "12px,4px", "2px,6px")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down", "cross")
DIVERGING = [[0, "#1d4f8c"], [0.25, "#7fb0d6"], [0.5, "#f8f8f6"], [0.75, "#eb9f76"], [1, "#9e2a1d"]]
SEQUENTIAL = [[0, "#f3f7fb"], [0.5, "#6a9bc3"], [1, "#16324a"]]

# From the colour-blind-safe sets of Okabe and Ito and of Paul Tol. No set tells 50 colours apart,
# so the hues repeat in other shades, and a cluster's number always goes with its colour.
_HUES = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#332288", "#56b4e9", "#882255", "#999933", "#44aa99",
)  # fmt: skip
_SHADES = ((0, 0.0), (0, 0.38), (255, 0.3), (110, 0.5), (0, 0.62))  # (grey, its share)
_CONDITIONS = ("#1b2733", "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def cluster_color(cluster: int) -> str:
    """The colour of a cluster, numbered from 1, in every view and file. 0 is unassigned."""
    if cluster == 0:
        return UNASSIGNED
    shade, hue = divmod(cluster - 1, len(_HUES))
    grey, share = _SHADES[shade % len(_SHADES)]
    return mix(_HUES[hue], grey, share)


def condition_color(condition: int) -> str:
    return _CONDITIONS[condition % len(_CONDITIONS)]


def mix(color: str, grey: int, share: float) -> str:
    """A hex colour moved part of the way to a grey (0 is black, 255 white)."""
    return "#" + bytes(round(c + share * (grey - c)) for c in bytes.fromhex(color[1:])).hex()


def translucent(color: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity:.3g})"


def escape(text: object, longest: int | None = None) -> str:
    """Users' text for a Plotly label, which would otherwise read tags, %{fields} and $TeX$."""
    plain = str(text)
    if longest and len(plain) > longest:
        # Long names tend to differ at their ends.
        plain = f"{plain[: longest // 2]}…{plain[len(plain) - (longest - 1) // 2 :]}"
    return html.escape(plain, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    """An axis in the house style. The title must be escaped already."""
    return {
        "title": {"text": title, "font": {"size": 12, "color": MUTED}, "standoff": 8},
        "tickfont": {"size": 11, "color": MUTED},
        "showline": True,
        "linecolor": AXIS,
        "ticks": "outside",
        "ticklen": 3,
        "tickcolor": AXIS,
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        **options,
    }


def scatter(mode: str, x: Sequence | np.ndarray, y: Sequence | np.ndarray, **options: Any) -> Trace:
    """A trace of markers, lines or text. The options are Plotly's attributes."""
    return {"type": "scatter", "mode": mode, "x": x, "y": y, **options}


def figure(traces: list[Trace], **layout: Any) -> Figure:
    """A figure in the house style. Each keyword replaces that whole entry of the layout."""
    defaults = {
        "template": {"layout": {"autotypenumbers": "strict"}},
        "font": {"family": "Arial, Helvetica, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "height": 360,
        "margin": {"l": 52, "r": 16, "t": 28, "b": 44},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": AXIS, "font": {"color": INK}},
        "xaxis": axis(),
        "yaxis": axis(),
    }
    return {"data": traces, "layout": defaults | layout}


def to_json(figure: Figure) -> bytes:
    """The figure for plotly.js. NaN becomes null, which is a gap."""
    return orjson.dumps(figure, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
