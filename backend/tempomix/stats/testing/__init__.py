"""Tests of whether a gene changes."""
