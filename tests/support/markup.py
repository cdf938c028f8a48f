"""Uploads in which every name would do something if it were not treated as text."""

from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment

MARKUP = "=1+1<a href=x>/../"
"""A formula, a link (which Plotly draws too) and a path, short enough that no label cuts it."""


def _tables():
    simulation = realistic_experiment(2000, 3, times=(0, 1, 2, 4), n_replicates=2, n_conditions=2)
    counts, sheet, truth = as_tables(simulation)
    counts = counts.astype("Int64")
    counts.iloc[::7, 3] = None
    counts.index = truth["gene"] = [f"{MARKUP}{row}" for row in range(len(counts))]
    counts.columns = sheet["sample"] = [f"{MARKUP}{column}" for column in range(len(sheet))]
    sheet["condition"] = MARKUP + sheet["condition"].str[0]
    return (
        counts.rename_axis("gene"),
        sheet,
        truth.assign(cluster=MARKUP + truth["cluster"].map(str)),
    )


def marked_up_experiment():
    """The (name, content) of a matrix and of its sheet."""
    counts, sheet, _ = _tables()
    return (
        (f"{MARKUP}<a href=x>.tsv", counts.to_csv(sep="\t")),
        (f"{MARKUP}sheet.tsv", sheet.to_csv(sep="\t", index=False)),
    )


def marked_up_gene_sets():
    """A table of each gene's true cluster, which serves as gene sets or as known classes."""
    return f"{MARKUP}sets.tsv", _tables()[2].to_csv(sep="\t", index=False)
