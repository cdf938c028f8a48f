"""Whether each sample is sound."""
