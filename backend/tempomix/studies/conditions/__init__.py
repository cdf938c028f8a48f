"""What the conditions change: the verdicts on the clusters, and the genes that differ."""
