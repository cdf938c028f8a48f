"""How a route sends a figure: `return FigureResponse(figure)`, from a path with /figures/ in it."""

from fastapi.responses import JSONResponse

from tempomix.figures.theme import Figure, to_json


class FigureResponse(JSONResponse):
    """Plotly's JSON: `data` and `layout`."""

    def render(self, content: Figure) -> bytes:
        return to_json(content)
