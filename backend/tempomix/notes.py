"""What an analysis says of itself: notes, flaws and the steps of its methods.

Each is made from a code and parameters, and worded here. Programs go by the code and never by the
words. A note keeps the words that it was given, so a stored analysis goes on telling what was done
to it after the procedure has changed.
"""

import re
from dataclasses import dataclass
from typing import Self

_CITATION = re.compile(r"\[(.+?)\]")


@dataclass(frozen=True)
class Note:
    code: str
    text: str
    advice: str = ""
    """What the user can do about it, which a methods paragraph leaves out."""
    citations: tuple[str, ...] = ()

    @classmethod
    def of(cls, code: str, **parameters: object) -> Self:
        return cls.worded(code, _WORDING[code], **parameters)

    @classmethod
    def worded(cls, code: str, template: str, **parameters: object) -> Self:
        """For a model or study that brings its own words. Square brackets mark a citation."""
        text = _CITATION.sub(r"\1", template).format(**parameters)
        return cls(code, text, _ADVICE.get(code, ""), tuple(_CITATION.findall(template)))

    def __str__(self) -> str:
        return f"{self.text} {self.advice}" if self.advice else self.text


_TESTED = "Genes were tested for change across {across} by "
_MODERATED = (
    "with variances shrunk by empirical Bayes ([Smyth 2004]), with control of the false discovery "
    "rate ([Benjamini and Hochberg 1995])."
)
_RATIOS = (
    "Size factors were estimated by the median of ratios ([Anders and Huber 2010]; over the least "
    "variable half, quarter or eighth of the genes, if one of those was flat)"
)

_WORDING = {
    # Preparing the genes.
    "no size factors": "No correction for sequencing depth was applied.",
    "given size factors": "Size factors were given in the sample sheet.",
    "library sizes": "Size factors were proportional to the library sizes in the sample sheet.",
    "ratios": _RATIOS + " before any gene was set aside.",
    "ratios of controls": _RATIOS + " from {controls}.",
    "no depth": "Continuous values have no sequencing depth, so none was corrected for.",
    "test of counts": _TESTED + "a quasi-likelihood F test ([Lund et al. 2012]) " + _MODERATED,
    "test of values": _TESTED + "an F test " + _MODERATED,
    "no replicates": "There are no replicates, so each gene's noise was measured from its scatter "
    "about a smooth curve. A change at a single time point cannot be told from noise.",
    "not tested": "There are no replicates, and a test against a smooth curve would not have told "
    "flat genes from real patterns here, so none was applied.",
    "batches": "Each gene was adjusted for the {n_batches} batches or donors.",
    "replicates as batches": "Samples with the same replicate label ({labels}) resemble one "
    "another across time, as those of one donor or batch do, so each gene was adjusted for that.",
    "genes not found": "{n_genes:,} of the genes named are not in the matrix: {names}",
    "imputed": "{cells} ({percent:.3g}%) {were} filled with {filler} (method {method}).",
    # Fitting.
    "transform": "The Gaussian model saw each gene's {scale}.",
    "log offset": "The Gaussian model saw each gene's {scale}. {offset:g} was added before the "
    "log.",
    "covariances left out": "{reason}, which auto therefore left out.",
    "subspace": "The genes span {rank} of {n_dimensions} dimensions, so BIC is measured within "
    "those for every covariance.",
    "placed": "Genes with little evidence of change were placed in clusters but did not shape "
    "them.",
    "curve": "A cluster's curve{where} was {curve}.",
    "assignment": "Each gene was assigned to its cluster of highest posterior probability. Bands "
    "are pointwise 95% confidence intervals of a cluster's curve.",
    "edit": "The fit was then edited by the user: {edit}, giving {clusters} of {n_clusters}.",
    "edited later": "The edit was made with Tempomix {version}.",
    # The flaws of a fit, each a clause.
    "empty cluster": "cluster {cluster} is empty",
    "single gene": "cluster {cluster} has only one gene",
    "not converged": "it did not converge in {iterations:,} iterations",
    "not identifiable": "it is not identifiable (the data do not pin its curves down)",
    "collapsed": "{subject} collapsed (the genes are too few or too alike to give a covariance)",
    "same curve": "the clusters all have the same curve",
    "no tighter than chance": "the clusters are no tighter than those of random profiles",
    "flat cluster": "cluster {cluster} may be just flat genes that slipped through the test of "
    "change",
}
_ADVICE = {"not tested": "To drop weak responses, set a least fold change."}
