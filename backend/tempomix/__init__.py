"""Tempomix finds the groups of genes that move together over time."""

__version__ = "0.1.0"
