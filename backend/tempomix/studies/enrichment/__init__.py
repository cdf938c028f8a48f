"""What the clusters mean: the gene sets that are over-represented in each."""
