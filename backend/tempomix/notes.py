"""What an analysis says of itself: notes, flaws and the steps of its methods.

Each is made from a code and parameters, and worded here. Programs go by the code and never by the
words. A note keeps the words that it was given, so a stored analysis goes on telling what was done
to it after the procedure has changed.
"""

import re
from dataclasses import dataclass
from typing import Self

_CITATION = re.compile(r"\[(.+?)\]")
_GENE = re.compile(r"\b[Gg]ene(?=s?\b)")


@dataclass(frozen=True)
class Note:
    code: str
    text: str
    advice: str = ""
    """What the user can do about it, which a methods paragraph leaves out."""
    citations: tuple[str, ...] = ()

    @classmethod
    def of(cls, code: str, noun: str = "gene", **parameters: object) -> Self:
        return cls.worded(code, _WORDING[code], noun, **parameters)

    @classmethod
    def worded(cls, code: str, template: str, noun: str = "gene", **parameters: object) -> Self:
        """For a model or study that brings its own words. Square brackets mark a citation.

        Templates speak of genes, and `noun` says what the rows of this matrix are.
        """
        plain = _CITATION.sub(r"\1", template)
        plain = _GENE.sub(lambda word: noun.title() if word[0].istitle() else noun, plain)
        return cls(code, plain.format(**parameters), citations=tuple(_CITATION.findall(template)))

    @property
    def is_warning(self) -> bool:
        """Whether the user must not miss it."""
        return self.code in _WARNINGS

    def __str__(self) -> str:
        return f"{self.text} {self.advice}" if self.advice else self.text


_TESTED = "Genes were tested for change across {across} by "
_MODERATED = (
    "with variances shrunk by empirical Bayes ([Smyth 2004]), with control of the false discovery "
    "rate ([Benjamini and Hochberg 1995])."
)

_REFERENCE = "The reference condition is {reference}, "
_OTHER_REFERENCE = "To compare with another, set reference."
_INTERACTION = "The interaction of condition and time was tested likewise, against parallel curves"

_RATIOS = "Size factors were estimated by the median of ratios ([Anders and Huber 2010])"

_UNTESTED = (
    "There are no replicates, and change could not be told from noise in these data, so the genes "
    "are untested and their clusters may reflect noise."
)
_WARNINGS = {"untested", "untested movers", "outlying sample", "fitted as asked"}
_STABILITY = (
    "A cluster's stability is its mean Jaccard similarity to the most similar cluster ([Hennig "
    "2007]){over} in {refits}, each made afresh to a simulated repeat of the experiment. "
    "A gene's is the share of the refits that returned it to its cluster. For the refits, a repeat "
    "was the genes' profiles, shrunk by empirical Bayes, plus normal noise "
)
_REPEATS = "A repeat of the experiment should find these {fit} again ({overlap})"
_ELIGIBLE = "{among}, up to the number of clusters with the best BIC among them; {bic}."

_WORDING = {
    # Reading.
    "summed": "The counts of {n_transcripts:,} transcripts were summed by gene.",
    "length-scaled": "Estimated counts were corrected for differences in effective length between "
    "samples, as tximport's lengthScaledTPM does ([Soneson et al. 2015]).",
    "not length-scaled": "No correction for transcript length was applied.",
    "rounded": "Estimated counts were rounded to the nearest integer.",
    "exchanged": "The labels of {pairs} were exchanged, as each lay among the other's replicates.",
    "given reference": _REFERENCE + "as you asked.",
    "evident reference": _REFERENCE + "as its name suggests a control. " + _OTHER_REFERENCE,
    "first of controls": _REFERENCE + "the first of several whose names suggest a control "
    "({controls}). " + _OTHER_REFERENCE,
    "first as reference": _REFERENCE + "as it comes first and no name was recognised as a "
    "control's. " + _OTHER_REFERENCE,
    # Preparing the genes.
    "no size factors": "No correction for sequencing depth was applied.",
    "given size factors": "Size factors were given in the sample sheet.",
    "library sizes": "Size factors were proportional to the library sizes in the sample sheet.",
    "ratios": _RATIOS + " before any gene was set aside.",
    "ratios of flat genes": _RATIOS + " over the {n_flat:,} least variable genes, which were flat.",
    "ratios of controls": _RATIOS + " from {controls}.",
    "no depth": "Continuous values have no sequencing depth, so none was corrected for.",
    "test of counts": _TESTED + "a quasi-likelihood F test ([Lund et al. 2012]) " + _MODERATED,
    "test of values": _TESTED + "an F test " + _MODERATED,
    "reference": "The reference condition was {reference}.",
    "tests of time and condition": "The same test of nested designs compared a mean for each "
    "condition and time with a flat curve in each condition (test of time) and with one curve for "
    "all conditions (test of condition), each with its own false discovery rate.",
    "interaction": _INTERACTION + ".",
    "interaction after start": _INTERACTION + " after the shared starting point.",
    "conditions untested": "The design allowed no test of a gene's differences between conditions.",
    "no replicates": "There are no replicates, so noise was estimated across genes, from the "
    "principal directions in which they vary least. The q-values ([Storey 2002]) are approximate, "
    "as a quirk of one sample that many genes share counts as change.",
    "near misses": "Genes that missed the false discovery rate but move as far as many that met it "
    "were kept too ({n_near:,}, with q-values up to {highest:.2f}).",
    "untested": _UNTESTED,
    "untested movers": _UNTESTED + " The {n_moving:,} that move most were selected.",
    "not standardised": "There are no replicates and genes were not standardised, so they are "
    "untested.",
    "outlying sample": "Sample {sample} accounts for {n_own:,} of the {n_all:,} genes whose change "
    "rests on one replicate.",
    "fitted as asked": "Of the {n_listed:,} listed genes, {n_passed:,} passed the filter. All were "
    "fitted as asked, so the clusters may reflect noise.",
    "batches": "Each gene was adjusted for the {n_batches} batches or donors.",
    "replicates as batches": "Samples with the same replicate label ({labels}) resemble one "
    "another across time, as those of one donor or batch do, so each gene was adjusted for that.",
    "confounded conditions": "Batches or donors are confounded with condition, so the test of "
    "condition counts no difference that they could explain, such as one in level.",
    "differences": "Genes that passed the test of condition were clustered on their log2 "
    "difference from {reference} at each time. So the curve of {reference} is flat, and another "
    "curve's distance from it shows the difference.",
    "genes not found": "{n_missing:,} of the genes named are not in the matrix: {names}",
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
    "no change": "No more genes changed than chance would explain, so no clusters were sought.",
    "curve": "A cluster's curve{where} was {curve}.",
    "assignment": "Each gene was assigned to its cluster of highest posterior probability.",
    "edit": "The fit was then edited by the user: {edit}, giving {clusters} of {n_clusters}.",
    "edited later": "The edit was made with Tempomix {version}.",
    # Comparing clusters with the reference.
    "contrasts": "Each cluster's mean log2 profile in each condition was compared with that in "
    "{reference}, with the sample as the unit. Each replicate was scored on the genes that the "
    "other replicates assigned to the cluster. A size ratio and a delay were fitted by least "
    "squares, with 95% intervals from a parametric bootstrap. Wald tests of any difference, of the "
    "size and of the delay were combined by Bonferroni's rule and adjusted over clusters and "
    "conditions ([Benjamini and Hochberg 1995]), at a false discovery rate of {fdr:g}.",
    "contrasts untested": "Each cluster's size ratio and delay against {reference} were fitted by "
    "least squares to its mean log2 profile. Replicates were too few to test them.",
    # Exporting.
    "too many fold changes": "This table is too large for the workbook. It is in fold_changes.tsv.",
    # Stability.
    "stability": _STABILITY + "that genes and time points shared as they did in the residuals of "
    "the replicates.",
    "stability of noise": _STABILITY + "that was independent between genes.",
    "stability without replicates": "Without replicates, stability is estimated from the noise "
    "alone. It leaves out what varies between samples as a whole, and may be too high.",
    "subclusters": "Each cluster was divided into sub-clusters wherever a gap parted its genes. "
    "Its largest part was then cut by k-means into as many slices, up to {most}, as came back "
    "within it in the refits, or else into two if those did better than noise. A sub-cluster's "
    "stability is its overlap with the most similar one when each refit was divided likewise.",
    "other refits": "The stabilities of this fit's clusters and genes are from {refits} instead.",
    # The reason for a recommendation.
    "nothing changes": "There is no change over time: no more genes pass the test than chance "
    "would let through, so no grouping is recommended.",
    "overlap": "predicted overlap {stability}",
    "overlap from noise": "predicted overlap {stability}, from the noise alone as there are no "
    "replicates",
    "finest that repeats": "Of those tried, the fit with {fit} is the finest that a repeat of the "
    "experiment should find again ({overlap}).",
    "finest tried repeats": _REPEATS + ", and no finer fit was tried.",
    "best BIC repeats": _REPEATS + ", and that fit has the best BIC.",
    "finest usable that repeats": _REPEATS + ", and the finer fits that repeat have a flaw, near "
    "copies or more clusters than BIC supports.",
    "only fit repeats": _REPEATS + ", and no other number was tried.",
    "only fit does not repeat": "A repeat of the experiment is not expected to find these {fit} "
    "again ({overlap}), and no other number was tried.",
    "nothing repeats": "None of the groupings tried is expected to come back in a repeat of the "
    "experiment: the one shown, with {fit}, falls short of {least:g} ({overlap}).",
    "nothing usable repeats": "The fit with {fit} is not expected to come back in a repeat of the "
    "experiment ({overlap}), but those that are have a flaw, near copies or more clusters than BIC "
    "supports.",
    "only fit": "No other number of clusters was tried.",
    "best BIC": "The fit with {fit} has the best BIC.",
    "best BIC is flawed": "The best BIC is at {fit}, but {why}.",
    "flawed at the end": "BIC was still rising where the search ended, at {fit}, but {why}.",
    "no groups": "The genes form no distinct groups.",
    "edge": "That is the edge of the range tried: {other} may fit better.",
    "take care": "Take care: {objection}.",
    # The same for a methods paragraph.
    "rule of stability": "The fit with {fit} is reported (stability {stability}), being the finest "
    "with a size-weighted stability of at least {least:g} among the " + _ELIGIBLE,
    "rule of most stable": "The fit with {fit} is reported although its size-weighted stability "
    "({stability}) is below {least:g}, being the most stable grouping among the " + _ELIGIBLE,
    "rule of best BIC": "The fit with {fit} had the best BIC and is reported.",
    "rule of BIC": "The fit with {fit} is reported, having the best BIC among the sound "
    "fits{among}; {bic}.",
    "chosen by the user": "The fit with {fit} was chosen by the user; {bic}.",
    "BIC preferred": "BIC alone preferred {fit}",
    "BIC at the end": "BIC was still rising where the search ended, at {fit}",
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
