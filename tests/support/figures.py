import json

import plotly.graph_objects as go

from tempomix.figures.theme import to_json


def validated(figure):
    """The figure as the browser gets it, once Plotly has accepted every attribute."""
    sent = json.loads(to_json(figure))
    go.Figure(figure)
    go.Figure(sent)
    return sent
