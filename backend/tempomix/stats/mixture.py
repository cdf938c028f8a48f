"""What the driver needs of a family of distributions, and the E-step that all of them share."""

from typing import NamedTuple

from tempomix.stats.arrays import FloatArray


class Mixture(NamedTuple):
    proportions: FloatArray
    components: FloatArray
    shared: FloatArray
