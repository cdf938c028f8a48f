"""Matrices of genes by samples, in one file or many."""
