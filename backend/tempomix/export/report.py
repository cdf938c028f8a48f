"""One HTML file that holds the findings and all that draws them, so that it works offline."""

from datetime import date
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from tempomix.export.findings import Findings
from tempomix.export.methods import methods
from tempomix.export.recipes import recipes
from tempomix.figures.bic import bic_figure
from tempomix.figures.heatmap import heatmap_figure
from tempomix.figures.panels import panels_figure
from tempomix.figures.theme import Figure, cluster_color, to_json
from tempomix.preparation.prepared import Status
from tempomix.results.named_genes import strongest_responders, typical_genes
from tempomix.results.provenance import bands_in_words, notes_of, warnings_of


def report_html(findings: Findings) -> bytes:
    result, fit = findings.result, findings.fit
    experiment, prepared = result.experiment, result.prepared
    sections = {study.name: study.section(found) for study, found in findings.outcomes.items()}
    figures = _figures(findings) | {name: s.figure for name, s in sections.items() if s.figure}
    set_aside = np.bincount(np.delete(prepared.status, prepared.rows))
    page = _template().render(
        title=findings.title or next(iter(experiment.files.counts), "Time-course clusters"),
        version=result.versions["Tempomix"],
        today=date.today(),
        result=result,
        fit=fit,
        n_clustered=np.count_nonzero(fit.labels),
        set_aside={Status(code).label: n for code, n in enumerate(set_aside) if n},
        notes=[note for note in notes_of(result) if note not in warnings_of(result)],
        warnings=warnings_of(result),
        clusters=findings.clusters.to_dict("records"),
        color=cluster_color,
        bands=bands_in_words(fit),
        typical_genes=typical_genes(result, fit),
        responders=strongest_responders(result, fit),
        bic=findings.bic.to_dict("records"),
        samples=findings.samples,
        sections=sections,
        methods=methods(findings),
        recipes=recipes(result, fit),
        figures=figures,
    )
    # Inside a script, "<" is the one character that could end it or open a comment.
    data = to_json(figures).replace(b"<", b"\\u003c")
    scripts = [_plotly(), b"drawFigures(%b)" % data]
    return b"\n".join([page.encode(), *(b"<script>%b</script>" % script for script in scripts)])


def _figures(findings: Findings) -> dict[str, Figure]:
    result, fit, names = findings.result, findings.fit, findings.names
    figures = {
        "panels": panels_figure(result, fit, names=names),
        "heatmap": heatmap_figure(result, fit, names=names),
    }
    if len(result.fits) > 1:
        figures["bic"] = bic_figure(result)
    return figures


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("tempomix.export", ""), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["number"] = lambda value, spec=",": format(value, spec).replace("-", "−")
    return environment.get_template("report.html")


def _plotly() -> bytes:
    """The copy of plotly.js in the Python package, found without the cost of importing that."""
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_bytes()
