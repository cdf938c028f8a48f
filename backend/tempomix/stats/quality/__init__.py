"""Signs that a sample, or the choice of genes, is not what it should be."""
