"""Collections of gene sets, and tables of known classes."""
