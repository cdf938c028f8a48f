"""Whether a gene would be in the same cluster had its missing values been measured."""
