"""Estimates of missing cells.

A method returns an array of the matrix's shape, of which only the missing cells are used.
"""
