"""Laying small plots out in rows and columns."""

from dataclasses import dataclass
from typing import Any

from tempomix.figures.theme import Trace


@dataclass(frozen=True)
class SubplotGrid:
    """Sizes are pixels at the figure's own size. Plots are numbered from 0, row by row."""

    n_rows: int
    n_columns: int
    plot_width: float
    plot_height: float
    column_gap: float
    row_gap: float = 0

    @property
    def width(self) -> float:
        return self.n_columns * (self.plot_width + self.column_gap) - self.column_gap

    @property
    def height(self) -> float:
        return self.n_rows * (self.plot_height + self.row_gap) - self.row_gap

    def axes(self, plot: int, x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
        """The entries of the layout that put a plot's axes in their place."""
        row, column = divmod(plot, self.n_columns)
        left = column * (self.plot_width + self.column_gap)
        bottom = (self.n_rows - 1 - row) * (self.plot_height + self.row_gap)
        across = [left / self.width, min(1, (left + self.plot_width) / self.width)]
        up = [bottom / self.height, min(1, (bottom + self.plot_height) / self.height)]
        n = _suffix(plot)
        return {
            f"xaxis{n}": x | {"domain": across, "anchor": f"y{n}"},
            f"yaxis{n}": y | {"domain": up, "anchor": f"x{n}"},
        }


def placed(traces: list[Trace], plot: int) -> list[Trace]:
    return [
        trace | {"xaxis": f"x{_suffix(plot)}", "yaxis": f"y{_suffix(plot)}"} for trace in traces
    ]


def caption(text: str, plot: int, **options: Any) -> dict[str, Any]:
    """An annotation above a plot's left corner."""
    n = _suffix(plot)
    position = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0, "y": 1}
    anchors = {"xanchor": "left", "yanchor": "bottom", "align": "left"}
    return {"text": text, "showarrow": False, **position, **anchors, **options}


def _suffix(plot: int) -> str:
    return str(plot + 1) if plot else ""
